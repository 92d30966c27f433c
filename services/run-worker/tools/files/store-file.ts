import { randomUUID } from "node:crypto";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { assertDefined } from "#api/assert-defined";
import type { Reason } from "#api/refusal";
import { ownerOf } from "#directory/directory";
import { untrusted } from "#observation/untrusted";
import type { HeldFile } from "#proto/errand/browser/v1/file_service";
import { describeSize } from "#wording/file-size";
import type { RunContext } from "../../agent/run-context.ts";
import { confine } from "../projects/confine.ts";
import { ProjectFolder } from "../projects/project-folder.ts";
import { plainName } from "./file-name.ts";
import { isAt, placeFile, sweepPartialFiles } from "./place-file.ts";
import { SavedFileRow } from "./saved-file-row.ts";

const quote = JSON.stringify;

export const projectOf = ({ seed }: RunContext) =>
  ProjectFolder.open(assertDefined(seed.workspacePath));

/** A site never chooses a name at the top of a project, where other programs look for their settings. */
export const defaultFolder = "downloads/";

/** Ends in a slash, which leaves a file's name to the site. */
export function folderOrDefault(folder: string | undefined): string {
  return folder ? folder.replace(/\/?$/, "/") : defaultFolder;
}

/** What can go wrong with one file, and leaves others worth trying. */
export const fileFailures: Reason[] = [
  "PATH_OUTSIDE_PROJECT",
  "FILE_UNUSABLE",
  "FILE_TOO_LARGE",
  "FILE_INCOMPLETE",
  "NOT_A_FILE",
];

/** Refuses a path or a folder that nothing could be saved to. */
export async function checkDestination(run: RunContext, path: string): Promise<void> {
  const project = await projectOf(run);
  await project.target((await isFolder(project, path)) ? join(path, plainName("")) : path);
}

/** Whether `path` leaves the file's name to the site. */
async function isFolder(project: ProjectFolder, path: string): Promise<boolean> {
  const stats = await lstat(await confine(project.folder, path)).catch(() => undefined);
  return path.endsWith("/") || !!stats?.isDirectory();
}

/** Saves a file that the browser holds to a path or a folder, records that, and tells the model. */
export async function storeFile(
  run: RunContext,
  file: HeldFile,
  destination: string,
  chunks: AsyncIterable<Uint8Array>,
): Promise<string> {
  const { worker, seed } = run;
  const project = await projectOf(run);
  await sweepPartialFiles(project, seed.runId);
  const inProject = { ...ownerOf(assertDefined(seed.caller)), workspacePath: project.folder };
  const { size, sha256, linkFingerprint } = file;
  const findLatest = (where: object) =>
    worker.db.findOne(
      SavedFileRow,
      { ...inProject, ...where, alreadyThere: false },
      { orderBy: { createdAt: "desc" } },
    );
  const earlier =
    (await findLatest({ sha256 })) ??
    (linkFingerprint ? await findLatest({ linkFingerprint }) : null);

  const isNamedBySite = await isFolder(project, destination);
  const wanted = isNamedBySite ? join(destination, plainName(file.name)) : destination;
  // A second copy is made only under a name that was asked for.
  const { path, alreadyThere, isRenamed } =
    isNamedBySite && earlier && (await isAt(project, earlier.path, file))
      ? { path: earlier.path, alreadyThere: true, isRenamed: false }
      : await placeFile(project, seed.runId, wanted, file, chunks);

  const { runId, conversationId } = seed;
  const saved = { ...inProject, runId, conversationId, path, size, sha256 };
  if ((await worker.db.count(SavedFileRow, saved)) === 0) {
    const row = {
      ...saved,
      id: randomUUID(),
      linkFingerprint,
      alreadyThere,
      createdAt: new Date(),
    };
    await worker.db.insert(SavedFileRow, row);
  }

  const named = `${quote(path)} (${describeSize(size)}${size < 1000 ? "" : `, ${size} bytes`})`;
  const sentences = [
    alreadyThere
      ? `Already saved: the project has this very file as ${named}. Nothing was written.`
      : `Saved ${named}.`,
    isRenamed &&
      !alreadyThere &&
      `${quote(wanted)} already exists with other content, and was kept.`,
    earlier && describeEarlier(earlier, file),
  ];
  return [sentences.filter(Boolean).join(" "), ...describeText(file, run.observationTokens)].join(
    "\n",
  );
}

function describeEarlier({ path, sha256, createdAt }: SavedFileRow, file: HeldFile): string {
  const when = `on ${createdAt.toISOString().slice(0, 10)} as ${quote(path)}`;
  return sha256 === file.sha256
    ? `It is not new: the same file was saved before, ${when}.`
    : `The same link gave other content ${when}.`;
}

/** A character is a token at most. */
function describeText({ text, textNote }: HeldFile, maxCharacters: number): string[] {
  const shown = text.slice(0, maxCharacters).toWellFormed();
  const note = shown.length < text.length ? "That is only the start of its text." : textNote;
  return [shown && untrusted(shown), note].filter(Boolean);
}

import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { refusal } from "#api/refusal";
import { Home } from "#cli/home";
import type { Output } from "#cli/output";
import { readInput } from "#cli/read-input";
import { closeUnfinished } from "../../migrate/close-unfinished.ts";
import { moveProjects } from "../../migrate/move-projects.ts";
import { runToEnd } from "../local/child.ts";
import { claimHome } from "../local/claim-home.ts";
import { operatorSettings } from "../local/kept-settings.ts";
import { databaseUrl } from "../local/postgres.ts";
import { prepareFolder } from "../local/prepare-home.ts";
import { databaseMajor, findPrograms } from "../local/programs.ts";
import { migrationProgram } from "../local/services.ts";
import { stopSignal } from "../local/stop-signal.ts";
import { finishRestore, holdsData, swapIn } from "../local/swap-home.ts";
import { projectRootOf, readManifest } from "./contents.ts";
import { loadDatabase, withDatabaseAlone } from "./database.ts";
import { readSealed, type SealedFile } from "./sealed-file.ts";
import { withStagingFolder } from "./staging-folder.ts";

export async function restore(
  file: string,
  { keyFile, replace }: { keyFile?: string; replace?: boolean },
): Promise<Output> {
  const home = new Home();
  const sealed = await readSealed(file);
  const signal = stopSignal();
  await finishRestore(home, signal);
  const key = await readKey(sealed, keyFile ?? home.secretFile("backup-key"), !keyFile);
  const restored = await restoreHome(home, replace, signal, async (folder, signal) => {
    const archive = join(folder, "contents.tgz");
    await sealed.unsealTo(archive, key, signal);
    // The key vouches for the archive, so a project's links come back wherever they lead.
    await extract({
      file: archive,
      cwd: folder,
      strict: true,
      preserveOwner: false,
      preservePaths: true,
    });
  });
  const { createdAt, closed, setAside } = restored;
  const lines = [
    `Restored ${home.root} as it was on ${new Date(createdAt).toLocaleString("sv-SE")}.`,
    `Runs cancelled: ${closed.runs}. Approvals voided: ${closed.approvals}. Deliveries held back: ${closed.deliveries}.`,
    ...(setAside
      ? [
          `What was there before is in ${setAside}. It holds that home's keys, which its backups need.`,
        ]
      : []),
    "A token, a sign-in or a pairing that you revoked after the backup is back: revoke it again.",
    "Tasks are as they were then: pause or cancel again any that you have stopped since.",
    "A message whose run had not started is dropped: send it again.",
    "See that the original no longer runs, then start this one with `errand up --detach`.",
  ];
  return { json: { home: home.root, ...restored }, text: lines.join("\n") };
}

async function readKey(sealed: SealedFile, keyFile: string, isDefault: boolean): Promise<Buffer> {
  const text = isDefault && !existsSync(keyFile) ? "" : await readInput(keyFile, 1024 * 1024);
  const key = Buffer.from(text.trim(), "hex");
  if (sealed.opensWith(key)) return key;
  throw refusal(
    "BACKUP_KEY_NEEDED",
    `${isDefault ? "This home does not have" : "That is not"} the backup's key. Give --key-file your copy of secrets/backup-key from the home that was backed up.`,
  );
}

/**
 * Builds a home from the contents that `unpack` puts in a folder. It is moved into place only once it
 * is whole and its unfinished work is closed, so no service can ever see that work.
 */
export async function restoreHome(
  home: Home,
  replace: boolean | undefined,
  signal: AbortSignal,
  unpack: (folder: string, signal: AbortSignal) => Promise<void>,
) {
  prepareFolder(home);
  const release = await claimHome(home, signal);
  return withStagingFolder(home, async (folder) => {
    if (holdsData(home) && !replace) {
      throw refusal(
        "WOULD_OVERWRITE",
        `${home.root} holds a home. Set ERRAND_HOME to a new folder, or add --replace to set its data aside.`,
      );
    }
    await unpack(folder, signal);
    symlinkSync(home.path("logs"), join(folder, "logs"));
    const built = await buildDatabase(new Home(folder), projectRootOf(home), signal);
    signal.throwIfAborted();
    return { ...built, setAside: swapIn(home, folder) };
  }).finally(release);
}

function buildDatabase(staged: Home, projectRoot: string, signal: AbortSignal) {
  const manifest = readManifest(staged.root);
  const server = { home: staged, bin: findPrograms(operatorSettings(staged)).postgresBin, signal };
  return withDatabaseAlone(server, async (database) => {
    if ((databaseMajor(staged) ?? 0) < manifest.postgresMajor) {
      throw refusal(
        "BACKUP_INVALID",
        `This backup needs PostgreSQL ${manifest.postgresMajor} or later. Install it, and try again.`,
      );
    }
    await loadDatabase(database, staged.root);
    await runToEnd(staged, migrationProgram(staged, database.port), signal);
    const adminUrl = databaseUrl(staged, database.port, "admin");
    const closed = await closeUnfinished(adminUrl);
    const { projectRoot: from } = manifest;
    await moveProjects(adminUrl, (folder) =>
      folder.startsWith(from) ? projectRoot + folder.slice(from.length) : undefined,
    );
    return { createdAt: manifest.createdAt, closed };
  });
}

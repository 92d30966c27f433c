import { randomUUID } from "node:crypto";
import { mkdir, realpath } from "node:fs/promises";
import { raw } from "@mikro-orm/core";
import { withFieldProblems } from "#api/field-problems";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import type { AddProjectRequest } from "#proto/errand/project/v1/project_service";
import type { Database } from "#runtime/database/database";
import { checkName, idOrName } from "#runtime/database/id-or-name";
import { lock } from "#runtime/database/locks";
import { RunRow } from "../../conversations/run-row.ts";
import type { RunWorkerSettings } from "../../settings.ts";
import type { Worker } from "../../worker.ts";
import { confine, contains } from "./confine.ts";
import { ProjectRow } from "./project-row.ts";

export async function findProject(
  db: Database,
  owner: Owner,
  reference: string,
): Promise<ProjectRow> {
  const project = await db.findOne(ProjectRow, {
    ...ownerOf(owner),
    $or: [idOrName(reference), { workspacePath: reference }],
  });
  if (!project)
    throw refusal(
      "PROJECT_NOT_FOUND",
      `There is no project "${reference}".`,
      nextStep("LIST_PROJECTS"),
    );
  return project;
}

export async function addProject(
  { db, settings }: Worker,
  owner: Owner,
  { name, path, current }: AddProjectRequest,
): Promise<ProjectRow> {
  checkName(name);
  return db.transactional(async (tx) => {
    // Adding is rare, and each addition must see all the others.
    await lock(tx, "projects");
    const known = await tx.findOne(ProjectRow, { ...ownerOf(owner), name });
    const workspacePath = await placeUnderRoot(
      settings,
      owner,
      path || known?.workspacePath || name,
    );
    if (known && known.workspacePath !== workspacePath) {
      throw refusal(
        "NAME_TAKEN",
        `You already have a project "${name}" in another folder. Choose another name.`,
      );
    }
    if (current) await tx.nativeUpdate(ProjectRow, ownerOf(owner), { current: false });
    if (known) {
      await tx.nativeUpdate(ProjectRow, known.id, { current });
      return { ...known, current };
    }
    await checkUnclaimed(tx, owner, workspacePath);
    await makeFolder(workspacePath);
    const project = {
      id: randomUUID(),
      ...ownerOf(owner),
      name,
      workspacePath,
      current,
      createdAt: new Date(),
    };
    await tx.insert(ProjectRow, project);
    return project;
  });
}

export async function checkIdle(db: Database, project: ProjectRow): Promise<void> {
  const unfinished = await db.count(RunRow, {
    ...ownerOf(project),
    attempt: { $gt: 0 },
    readyAt: { $ne: null },
    [raw("seed->>'workspacePath'")]: project.workspacePath,
  });
  if (unfinished > 0) {
    throw refusal(
      "PROJECT_BUSY",
      `A run is still using ${project.name}. Wait for it or cancel it, then try again.`,
    );
  }
}

async function placeUnderRoot(
  settings: RunWorkerSettings,
  { tenant, principal }: Owner,
  path: string,
): Promise<string> {
  const root = settings.ERRAND_PROJECT_ROOT.replace("{tenant}", encodeURIComponent(tenant)).replace(
    "{principal}",
    encodeURIComponent(principal),
  );
  await makeFolder(root);
  const folder = await confine(await realpath(root), path).catch(() => {
    throw refusal(
      "PATH_OUTSIDE_PROJECT",
      `Choose a folder inside ${root}, where your projects are kept. A name alone, such as "notes", makes one there.`,
    );
  });
  const ours = await Promise.all(
    [settings.ERRAND_DIRECTORY_FILE, settings.ERRAND_TLS_DIR].map((file) => realpath(file)),
  );
  if (ours.some((file) => contains(folder, file))) {
    throw refusal(
      "PATH_OUTSIDE_PROJECT",
      "That folder holds Errand's own secrets or settings. Choose another.",
    );
  }
  return folder;
}

/** One folder is one project, and no project lies inside or around someone else's. */
async function checkUnclaimed(
  tx: Database,
  { tenant, principal }: Owner,
  folder: string,
): Promise<void> {
  const isTaken = (await tx.findAll(ProjectRow)).some(({ workspacePath: other, ...project }) =>
    project.tenant === tenant && project.principal === principal
      ? other === folder
      : contains(other, folder) || contains(folder, other),
  );
  if (!isTaken) return;
  const description = "That folder already belongs to a project. Choose another.";
  throw withFieldProblems(refusal("NAME_TAKEN", description), [{ field: "path", description }]);
}

async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch(({ code }: NodeJS.ErrnoException) => {
    throw refusal(
      "FILE_UNUSABLE",
      `${path} cannot be used as a folder (${code}). Choose another, and no link that leads out of where your projects are kept.`,
    );
  });
}

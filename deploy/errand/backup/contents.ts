// What a backup holds: a manifest, the database's dump, and these parts of the home.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { cp, lstat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import errand from "../../../package.json" with { type: "json" };
import { holdKeys } from "../local/key-rotation.ts";
import { connectAsAdmin } from "../local/postgres.ts";
import { databaseMajor } from "../local/programs.ts";
import { keptParts } from "../local/swap-home.ts";
import { dumpDatabase, type HomeDatabase } from "./database.ts";

/** Every other secret is made afresh for a new database, or at each start. */
const keptSecrets = [
  "vault-key",
  "worker-key",
  "messenger-key",
  "owner-token",
  "backup-key",
  "settings.json",
];

const manifestSchema = z.object({
  version: z.string(),
  createdAt: z.iso.datetime(),
  postgresMajor: z.number(),
  /** Where the home's own projects lay. The database names them by their full paths. */
  projectRoot: z.string(),
});

type Manifest = z.output<typeof manifestSchema>;

export const projectRootOf = (home: Home) => join(realpathSync(home.root), "projects", "/");

/** Fills `folder`, and returns the folders of the projects that lie elsewhere and are left out. */
export async function gatherContents(database: HomeDatabase, folder: string): Promise<string[]> {
  const { home, port } = database;
  const projectRoot = projectRootOf(home);
  const createdAt = new Date().toISOString();
  const manifest = {
    version: errand.version,
    createdAt,
    postgresMajor: databaseMajor(home),
    projectRoot,
  };
  await writeFile(join(folder, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const db = await connectAsAdmin(home, port);
  try {
    await holdKeys(db);
    await dumpDatabase(database, folder);
    const parts = keptParts.flatMap((part) =>
      part === "secrets" ? keptSecrets.map((name) => join(part, name)) : part,
    );
    for (const part of parts.filter((part) => existsSync(home.path(part)))) {
      // The part itself may be a link. Links inside a project stay links.
      const options = {
        recursive: true,
        verbatimSymlinks: true,
        preserveTimestamps: true,
        filter: isCopyable,
      };
      await cp(realpathSync(home.path(part)), join(folder, part), options);
    }
    const { rows } = await db.query<{ path: string }>(
      `select workspace_path as path from errand_run_worker.project
       where not starts_with(workspace_path, $1) order by 1`,
      [projectRoot],
    );
    return rows.map(({ path }) => path);
  } finally {
    await db.end();
  }
}

/** Passes over pipes and sockets, and a file that a run has deleted meanwhile. */
async function isCopyable(path: string): Promise<boolean> {
  const entry = await lstat(path).catch(() => undefined);
  return entry !== undefined && !entry.isFIFO() && !entry.isSocket();
}

export function readManifest(folder: string): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")));
  } catch {
    throw refusal("BACKUP_INVALID", "This Errand cannot read the backup's manifest. Upgrade it.");
  }
}

import { existsSync } from "node:fs";
import { readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { create } from "tar";
import { refusal } from "#api/refusal";
import { Home } from "#cli/home";
import type { Output } from "#cli/output";
import { checkKeys } from "../doctor/machine.ts";
import { claimHome } from "../local/claim-home.ts";
import { askLauncher } from "../local/control.ts";
import { operatorSettings } from "../local/kept-settings.ts";
import { keptSecret, syncToDisk } from "../local/prepare-home.ts";
import { databaseMajor, findPrograms } from "../local/programs.ts";
import { stopSignal } from "../local/stop-signal.ts";
import { finishRestore } from "../local/swap-home.ts";
import { gatherContents } from "./contents.ts";
import { withDatabaseAlone } from "./database.ts";
import { writeSealed } from "./sealed-file.ts";
import { withStagingFolder } from "./staging-folder.ts";

export async function backup(path: string, { replace = false }): Promise<Output> {
  const home = new Home();
  const file = resolve(path);
  const signal = stopSignal();
  await finishRestore(home, signal);
  if (!databaseMajor(home)) {
    throw refusal("BACKUP_FAILED", `There is no home in ${home.root} yet. Check ERRAND_HOME.`);
  }
  if (!existsSync(dirname(file))) {
    throw refusal(
      "BACKUP_FAILED",
      `There is no folder ${dirname(file)}. Make it, or choose another.`,
    );
  }
  if (existsSync(file) && !replace) {
    throw refusal("WOULD_OVERWRITE", `${file} exists. Choose another name, or add --replace.`);
  }
  // A backup without them could not be used, and might take the place of one that can.
  const keys = checkKeys(home);
  if (keys.state === "problem") throw refusal("BACKUP_FAILED", keys.message);
  const key = backupKey(home);
  const projectsLeftOut = await withStagingFolder(home, async (folder) => {
    const leftOut = await gather(home, folder, signal);
    await pack(folder, file, key, signal);
    return leftOut;
  });
  const keyFile = home.secretFile("backup-key");
  const { size: bytes } = await stat(file);
  const lines = [
    `Wrote ${file} (${Math.ceil(bytes / 1024)} KiB), encrypted with the key in ${keyFile}.`,
    "Keep a copy of that key off this machine and apart from the backups, as in a password manager.",
    "Nothing can be restored without it. It stays the same for every backup of this home.",
    ...projectsLeftOut.map((folder) => `Left out, since it lies outside the home: ${folder}`),
  ];
  return { json: { file, bytes, keyFile, projectsLeftOut }, text: lines.join("\n") };
}

function backupKey(home: Home): Buffer {
  const key = Buffer.from(keptSecret(home, "backup-key").trim(), "hex");
  if (key.length === 32) return key;
  throw refusal(
    "BACKUP_FAILED",
    `${home.secretFile("backup-key")} is damaged. Put your copy back, or delete it to get a new key.`,
  );
}

/** From the running stack's database, or else from one that is started for the purpose. */
async function gather(home: Home, folder: string, signal: AbortSignal): Promise<string[]> {
  const server = { home, bin: findPrograms(operatorSettings(home), home).postgresBin, signal };
  if (await askLauncher(home, "status")) {
    const port = home.readRunInfo()?.ports.postgres;
    if (!port)
      throw refusal("NOT_RUNNING", "Errand is starting or stopping. Try again in a moment.");
    return gatherContents({ ...server, port }, folder);
  }
  const release = await claimHome(home, signal);
  return withDatabaseAlone(server, (database) => gatherContents(database, folder)).finally(release);
}

/** The file appears whole or not at all. */
async function pack(folder: string, file: string, key: Buffer, signal: AbortSignal): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    const archive = create({ cwd: folder, gzip: true, strict: true }, await readdir(folder));
    await writeSealed(partial, key, archive, signal);
    await rename(partial, file);
    syncToDisk(dirname(file));
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    signal.throwIfAborted();
    const { code } = error as NodeJS.ErrnoException;
    throw refusal("BACKUP_FAILED", `Cannot write ${file} (${code}). Choose another place.`);
  }
}

import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { dayMs } from "#api/time";
import type { Home } from "#cli/home";

const prefix = "unsealed-";
const abandonedAfterMs = dayMs;

/** A folder for a backup's contents in the clear. It lies in the home, which is as private as they are. */
export async function withStagingFolder<Result>(
  home: Home,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const remove = (folder: string) => rm(folder, { recursive: true, force: true });
  for (const name of (await readdir(home.root)).filter((name) => name.startsWith(prefix))) {
    const { mtimeMs } = await stat(home.path(name));
    if (Date.now() - mtimeMs > abandonedAfterMs) await remove(home.path(name));
  }
  const folder = await mkdtemp(home.path(prefix));
  return work(folder).finally(() => remove(folder));
}

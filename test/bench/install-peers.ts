import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import envPaths from "env-paths";

/** Installs other products into the user's cache, and returns their folder. They are never dependencies of Errand. */
export async function installPeers(pinned) {
  const name = pinned.join("+").replaceAll("/", "-");
  const folder = join(envPaths("errand", { suffix: "" }).cache, "bench", name);
  const options = ["--prefix", folder, "--ignore-scripts", "--engine-strict=false"];
  if (!existsSync(join(folder, "node_modules")))
    await promisify(execFile)("npm", ["install", ...options, ...pinned]);
  return folder;
}

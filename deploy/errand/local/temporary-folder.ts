import { createHash } from "node:crypto";
import { lstatSync, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Home } from "#cli/home";
import { scratchPrefix } from "../../../services/browser/chromium/scratch.ts";
import { projectRootHolds } from "./confinement/project-root.ts";

/** Chromium keeps its profile and its display's cookie there, so the run-worker must not see it. */
export function temporaryFolder(home: Home, environment: NodeJS.ProcessEnv): string {
  const usual = resolve(home.root, environment.TMPDIR || "/tmp");
  const isExposed = [usual, "/tmp"].some((folder) => projectRootHolds(home, environment, folder));
  return isExposed ? home.path("tmp") : usual;
}

/**
 * In the name of each temporary folder of this home's. It is worked out and not stored, so that no
 * power loss can lose it, and a copy of the home has another.
 */
export function scratchTag({ root }: Home): string {
  const identity = `${statSync(root).ino} ${realpathSync(root)}`;
  return createHash("sha256").update(identity).digest("hex").slice(0, 8);
}

/** Removes the folders that this home's last life had no time to remove. Claim the home first. */
export function clearLeftovers(home: Home, folder: string): void {
  const prefix = scratchPrefix(scratchTag(home));
  try {
    for (const name of readdirSync(folder).filter((name) => name.startsWith(prefix))) {
      const path = join(folder, name);
      if (lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.())
        rmSync(path, { recursive: true, force: true, maxRetries: 2 });
    }
  } catch {
    // A folder that cannot be listed or cleared is no reason to let no task fire.
  }
}

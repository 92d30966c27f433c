import { existsSync, realpathSync, statSync } from "node:fs";
import { allPages } from "#api/all-pages";
import type { ErrandClient } from "#api/client";
import { holds } from "../local/confinement/mounts.ts";
import { ok, problem, type Verdict } from "./finding.ts";

/** `mountedRoot` is all that a confined run-worker can see. One that is not confined has none. */
export async function checkProjects(client: ErrandClient, mountedRoot?: string): Promise<Verdict> {
  const projects = await allPages(
    (page) => client.projects.listProjects({ page }),
    ({ projects }) => projects,
  );
  const faults = projects.flatMap(({ name, workspacePath: folder }) => {
    const fault = faultOf(folder, mountedRoot);
    return fault ? `The folder of "${name}", ${folder}, ${fault}` : [];
  });
  return faults.length > 0 ? problem(faults.join(" ")) : ok(`${projects.length} in place.`);
}

function faultOf(folder: string, mountedRoot?: string): string | undefined {
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    return "is missing. Put it back, or give its tasks another project.";
  if (realpathSync(folder) !== folder)
    return "is now reached through a link, which is not followed. Put the folder itself back.";
  if (mountedRoot && !holds(mountedRoot, folder))
    return `lies outside ${mountedRoot}, so no run can see it. Correct ERRAND_PROJECT_ROOT, and restart Errand.`;
  return undefined;
}

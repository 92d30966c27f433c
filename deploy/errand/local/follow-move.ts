import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { Home } from "#cli/home";
import { moveProjects } from "../../migrate/move-projects.ts";
import { holds } from "./confinement/mounts.ts";
import { findProjectRoot } from "./confinement/project-root.ts";
import { type Places, readPlaces } from "./earlier-places.ts";
import { databaseUrl } from "./postgres.ts";

/** Real paths, as the stored ones are. */
interface Whereabouts {
  home: string;
  projectRoot: string;
  earlier: Places;
}

/** Points each stored project at its folder, if that has moved with the home or with the project root. */
export function followMove(home: Home, port: number, environment: NodeJS.ProcessEnv) {
  const whereabouts = {
    home: realpathSync(home.root),
    projectRoot: findProjectRoot(home, environment).real,
    earlier: readPlaces(home),
  };
  return moveProjects(databaseUrl(home, port, "admin"), (folder) =>
    newPlaceOf(folder, whereabouts),
  );
}

/**
 * Where a project's folder now is, if it has moved. A copy of a home takes its own copy of the folder.
 * But when only the project root has changed, a folder that is still there is not swapped for a namesake.
 */
export function newPlaceOf(folder: string, { home, projectRoot, earlier }: Whereabouts) {
  const isGone = !existsSync(folder);
  if (!isGone && holds(projectRoot, folder)) return undefined;
  const carried = (from: string[], to: string) =>
    from.filter((old) => holds(old, folder)).map((old) => join(to, relative(old, folder)));
  // With no record, a folder that lay in the usual place still shows where its home was.
  const unrecorded = [...folder.matchAll(/\/projects\//g)].map(({ index }) =>
    folder.slice(0, index),
  );
  const candidates = [
    ...carried(earlier.homes, home),
    ...(isGone ? carried(earlier.projectRoots, projectRoot) : []),
    ...(isGone && earlier.projectRoots.length === 0 ? carried(unrecorded, home) : []),
  ];
  return candidates
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .find((path) => holds(projectRoot, path));
}

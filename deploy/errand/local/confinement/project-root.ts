import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import { holds } from "./mounts.ts";

/** The one folder that holds every owner's projects. */
export interface ProjectRoot {
  given: string;
  /** The same folder, with no link in its path. */
  real: string;
  /** The rest of the setting, from the first part that names a tenant or a principal. */
  perOwner: string;
}

/** A relative path starts in the home, which is where the services run. */
export function projectRootSetting(home: Home, environment: NodeJS.ProcessEnv): string {
  return resolve(home.root, environment.ERRAND_PROJECT_ROOT || "projects/{tenant}/{principal}");
}

export function findProjectRoot(home: Home, environment: NodeJS.ProcessEnv): ProjectRoot {
  const setting = projectRootSetting(home, environment);
  const perOwner = /\/[^/]*\{(tenant|principal)\}.*/s.exec(setting)?.[0] ?? "";
  const given = setting.slice(0, setting.length - perOwner.length) || "/";
  return { given, real: existsSync(given) ? realpathSync(given) : given, perOwner };
}

/** Only a folder that exists can be mounted. */
export function makeProjectRoot(home: Home, environment: NodeJS.ProcessEnv): ProjectRoot {
  const { given } = findProjectRoot(home, environment);
  try {
    mkdirSync(given, { recursive: true });
  } catch (error) {
    throw refusal(
      "SETTING_INVALID",
      `Correct ERRAND_PROJECT_ROOT: ${given} cannot be used as a folder (${(error as NodeJS.ErrnoException).code}).`,
    );
  }
  return findProjectRoot(home, environment);
}

export function projectRootHolds(home: Home, environment: NodeJS.ProcessEnv, folder: string) {
  return existsSync(folder) && holds(findProjectRoot(home, environment).real, realpathSync(folder));
}

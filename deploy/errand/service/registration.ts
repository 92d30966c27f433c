import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { refusal } from "#api/refusal";
import { Home } from "#cli/home";
import { readPlaces } from "../local/earlier-places.ts";
import { type Job, launchd, type Registration, systemd } from "./managers.ts";

/** Each home has a job of its own. */
export function registrationOf(home: Home): Registration {
  // Both say where programs are found.
  const { PATH = "", XDG_CACHE_HOME } = process.env;
  const job: Job = {
    name: `errand-${createHash("sha256").update(home.root).digest("hex").slice(0, 8)}`,
    command: [process.execPath, realpathSync(process.argv[1] ?? ""), "up", "--existing"],
    environment: { ERRAND_HOME: home.root, PATH, ...(XDG_CACHE_HOME && { XDG_CACHE_HOME }) },
    logFile: home.logFile("launcher"),
  };
  if (/\p{Cc}/u.test([...job.command, ...Object.values(job.environment)].join(""))) {
    throw refusal(
      "SETTING_INVALID",
      "ERRAND_HOME, PATH or Errand's own path holds a control character. Remove it, and try again.",
    );
  }
  return (process.platform === "darwin" ? launchd : systemd)(job);
}

/** The jobs for places that this home has left. Where it was only copied from, the job is the original's. */
export function abandonedRegistrations(home: Home): Registration[] {
  return readPlaces(home)
    .homes.map((root) => new Home(root))
    .filter((earlier) => earlier.root !== home.root && !existsSync(earlier.directoryFile))
    .map(registrationOf)
    .filter(({ file }) => existsSync(file));
}

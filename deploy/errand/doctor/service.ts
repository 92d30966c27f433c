import { existsSync, readFileSync } from "node:fs";
import type { Home } from "#cli/home";
import { abandonedRegistrations, registrationOf } from "../service/registration.ts";
import { ok, problem, type Verdict } from "./finding.ts";

/** A unit holds the full paths of the home, of Node and of Errand, and any of them can move. */
export function checkService(home: Home): Verdict {
  const [abandoned] = abandonedRegistrations(home);
  const next = "Run `errand service install`.";
  if (abandoned) return problem(`${abandoned.file} starts this home where it used to be. ${next}`);
  const { file, starts, commandIn } = registrationOf(home);
  if (!existsSync(file)) return ok("None. `errand service install` has Errand start by itself.");
  const paths = commandIn(readFileSync(file, "utf8")).slice(0, 2);
  if (paths.length === 0) return problem(`${file} is damaged. ${next}`);
  const lost = paths.find((path) => path.startsWith("/") && !existsSync(path));
  return lost
    ? problem(`${file} starts ${lost}, which is no longer there. ${next}`)
    : ok(`Errand starts ${starts}.`);
}

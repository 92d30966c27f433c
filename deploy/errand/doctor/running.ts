import { existsSync, readFileSync } from "node:fs";
import { allPages } from "#api/all-pages";
import type { ErrandClient } from "#api/client";
import { connect } from "#api/connect";
import type { Home } from "#cli/home";
import { SiteState } from "#proto/errand/site/v1/site_service";
import { parseJson } from "#runtime/parse-json";
import { serviceNames } from "#runtime/service-names";
import { siteCommand } from "#wording/commands";
import type { ProcessStatus, StackStatus } from "../local/control.ts";
import { checkChannels } from "./channels.ts";
import { examine, type Finding, ok, problem, type Verdict, warning } from "./finding.ts";
import { checkProjects } from "./projects.ts";
import { checkTaskModels } from "./task-models.ts";

export function examineProcesses(home: Home, stack: StackStatus | undefined): Finding[] {
  if (stack?.url) {
    const processes = stack.processes.map((one) => ({
      check: one.name,
      ...checkProcess(home, one),
    }));
    return [{ check: "launcher", ...ok(stack.url) }, ...processes];
  }
  if (stack) return [{ check: "launcher", ...warning("Still starting. Try again in a moment.") }];
  const crashes = ["postgres", "nats", "migrate", ...serviceNames].flatMap((name) => {
    const cause = causeIn(logLines(home, name).at(-1) ?? "");
    const next = `See ${home.logFile(name)}, then run \`errand up\`.`;
    return cause ? { check: name, ...problem(`Its log ends with "${cause}". ${next}`) } : [];
  });
  const stopped = warning("Errand is not running, so no task fires. Run `errand up --detach`.");
  return [{ check: "launcher", ...stopped }, ...crashes];
}

function checkProcess(home: Home, { name, healthy, restarts }: ProcessStatus): Verdict {
  if (healthy && restarts === 0) return ok("Healthy.");
  const cause = logLines(home, name).map(causeIn).findLast(Boolean);
  const why = `${cause ? `Its last error: "${cause}".` : "It logged no error, and may have been killed for memory."} See ${home.logFile(name)}.`;
  return healthy
    ? warning(`Healthy, but restarted ${restarts === 1 ? "once" : `${restarts} times`}. ${why}`)
    : problem(`Down. ${why}`);
}

function logLines(home: Home, name: string): string[] {
  const file = home.logFile(name);
  return existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n").slice(-500) : [];
}

/** The error that a line reports, in a service's JSON or in the words of PostgreSQL, NATS or Node. */
function causeIn(line: string): string | undefined {
  if (!/^\{"level":[56]0,.*\}$/.test(line)) {
    return /(?:FATAL:|PANIC:|\[FTL\]|\[ERR\]|^\w*Error:)\s+(.*)/.exec(line)?.[1];
  }
  // A full disk or a power loss may have cut the line short.
  const { refusal, err, msg } = Object(parseJson(line));
  return (refusal?.message ?? err?.message ?? msg)?.split("\n")[0];
}

/** What the first owner, or the holder of ERRAND_TOKEN, has set up. */
export function examineAccount(
  home: Home,
  { url, confinement, projectRoot }: StackStatus,
): Promise<Finding[]> {
  const { ERRAND_URL, ERRAND_TOKEN } = process.env;
  const client = () =>
    connect({
      url,
      token: (!ERRAND_URL && ERRAND_TOKEN?.trim()) || home.readSecret("owner-token"),
    });
  return Promise.all([
    examine("model", () => checkModel(client())),
    examine("tasks", () => checkTaskModels(client())),
    examine("projects", () =>
      checkProjects(client(), confinement?.confined ? projectRoot : undefined),
    ),
    examine("sites", () => checkSites(client())),
    examine("channels", () => checkChannels(client())),
  ]);
}

async function checkModel(client: ErrandClient): Promise<Verdict> {
  const { model } = await client.models.getDefaults({});
  const name = `${model?.providerId}/${model?.modelId}`;
  if (!model?.enabled) {
    return problem(`The default, ${name}, is no longer configured. See \`errand model list\`.`);
  }
  return model.languageModel
    ? ok(name)
    : warning(`The default, ${name}, is not a language model. Add one with \`errand model add\`.`);
}

async function checkSites(client: ErrandClient): Promise<Verdict> {
  const sites = await allPages(
    (page) => client.sites.listSites({ page }),
    ({ sites }) => sites,
  );
  const signedOut = sites.filter(({ state }) => state !== SiteState.READY).map(({ name }) => name);
  const [first] = signedOut;
  return first
    ? problem(`Signed out: ${signedOut.join(", ")}. Run ${siteCommand("login", first)}.`)
    : ok(`${sites.length} ready.`);
}

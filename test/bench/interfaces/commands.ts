import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomName, runCli } from "#test/errand";
import { prompts } from "./furnish.ts";
import { requireCases, slowWork } from "./sample.ts";

const none = () => [];
const given =
  (...words) =>
  () =>
    words;
const aSpare =
  (kind, ...words) =>
  async ({ spare }) => [await spare[kind](), ...words];
const aNew =
  (kind, ...words) =>
  ({ spare }) => [spare.name(kind), ...words];
const aChannel =
  (...words) =>
  ({ spare, receiver }) => [spare.name("channel"), `--url=${receiver.origin}`, ...words];
const anApproval = async ({ spare }) => [(await spare.approval()).id];

function fileWith({ scratch }, text) {
  const path = join(scratch, "input");
  writeFileSync(path, text);
  return path;
}

/** Each command's parameters, or the reason why it is not timed. */
const parameters = {
  setup: "It installs programs.",
  demo: "It makes a home of its own.",
  "service install": "It installs a system service.",
  "service uninstall": "It removes a system service.",
  "site login": "It waits for a person. Its calls are timed.",
  mcp: "Its tools are timed as an interface of their own.",
  status: none,
  doctor: none,
  open: none,

  "site add": ({ spare, errand }) => [spare.name("site"), errand.sample.entry.url],
  "site import": async (home) => [
    await home.spare.site(),
    fileWith(home, home.errand.sample.cookieFile()),
  ],
  "site edit": async ({ spare }) => [await spare.site(), "--also-origin=cdn.example"],
  "site check": given("x"),
  "site list": none,
  "site read": given("x", "--items=10"),
  "site revoke": aSpare("site"),
  "site remove": aSpare("site"),

  "task add": aNew("task", "--instruction=Brief me.", "--site=x", "--cron=0 7 29 2 *"),
  "task list": none,
  "task show": given("briefing-0"),
  "task edit": aSpare("task", "--instruction=Brief me on linkers."),
  "task apply": async (home) => [fileWith(home, await home.cli(["task", "export"]))],
  "task export": none,
  "task list --json": none,
  "task pause": aSpare("task"),
  "task resume": aSpare("pausedTask"),
  "task cancel": aSpare("task"),
  "task history": given("briefing-0"),
  "task run": aSpare("quickTask", "--wait"),
  "task preview": given("--cron=0 7 * * *", "--tz=Europe/Berlin"),

  chat: ({ has }) => [has.talk.conversationId, "-m", prompts.talk],
  inbox: none,
  audit: none,
  "consent explain": given("Follow @ada_quill"),

  "channel add webhook": aChannel(),
  "channel add ntfy": aChannel(),
  "channel add slack": aChannel(),
  "channel add discord": aChannel(),
  "channel edit": given("hook", "--name=hook"),
  "channel add telegram": aChannel("--chat=1", "--secret-stdin"),
  "channel add email": ({ spare, receiver }) => [
    spare.name("channel"),
    `--url=${receiver.origin.replace("http", "smtp")}`,
    "--to=owner@mail.example",
  ],
  "channel pair": "It needs a bot. The telegram benchmark has one.",
  "channel unpair": "It needs a bot.",
  "channel pictures": "It needs a bot.",
  "channel list": none,
  "channel test": given("hook"),
  "channel remove": aSpare("channel"),
  "channel deliveries": given("hook"),
  "channel retry": ({ has }) => [has.delivery.id],

  "approvals list": ({ spare }) => spare.approval().then(none),
  "approvals show": anApproval,
  "approvals picture": async ({ spare, scratch }) => [
    await spare.picture(),
    join(scratch, randomName()),
  ],
  "approvals approve": anApproval,
  "approvals deny": anApproval,
  "approvals permissions": none,
  "approvals revoke": aSpare("permission"),
  "approvals mode": none,

  "conversation list": none,
  "conversation show": ({ has }) => [has.talk.conversationId],
  "conversation show --json": ({ has }) => [has.talk.conversationId],
  "conversation connect": ({ has }) => [has.chat.conversationId, "x"],
  "conversation cancel": async ({ spare }) => [(await spare.approval()).conversationId],
  "conversation delete": aSpare("conversation"),

  "project add": aNew("project"),
  "file list": none,
  "file download": ({ has, scratch }) => [has.file.id, join(scratch, randomName())],
  "project list": none,
  "project remove": aSpare("project"),

  "model list": none,
  "model add": ({ spare, errand }) => [
    `${spare.name("provider")}/big`,
    `--url=${errand.model.url}/v1`,
  ],
  "model edit": aSpare("model", "--window=100000"),
  "model enable": aSpare("model"),
  "model disable": aSpare("model"),
  "model remove": aSpare("provider"),
  "model default": none,
  "model test": aSpare("model"),

  "token create": aNew("token"),
  "token invite": given("guest"),
  "token list": none,
  "token revoke": aSpare("token"),
};

/** The target of 300 ms is for commands that only call the API. */
const traits = {
  "task apply": { targetMs: 500 },
  "task run": { targetMs: null },
  chat: { targetMs: null },
  doctor: { targetMs: null },
  "site import": slowWork,
  "site check": slowWork,
  "site read": slowWork,
};

const backupFile = ({ scratch }) => join(scratch, "home.backup");
const once = (plan) => Object.assign(plan, { once: true, targetMs: null });
const command =
  (home, ...words) =>
  () =>
    home.cli(words).then(() => ({}));

/** Each starts from a running home and leaves one, so that any can be run alone. */
const lifecycle = {
  "rotate-key": once((home) => command(home, "rotate-key")),
  backup: once((home) => command(home, "backup", backupFile(home))),
  down: once(async (home) => {
    home.spare.later(() => home.up());
    return () => home.down();
  }),
  up: once(async (home) => {
    await home.down();
    return () => home.up();
  }),
  restore: once(async (home) => {
    if (!existsSync(backupFile(home))) await home.cli(["backup", backupFile(home)]);
    await home.down();
    return command(home, "restore", backupFile(home), "--replace");
  }),
};

/** Walks the program's own help, down to the commands that have no case. */
async function commandsWithoutCase(path, known) {
  if (known.includes(path.join(" "))) return [];
  const { stdout } = await runCli([...path, "--help"]);
  const names = stdout.split("\nCommands:\n")[1]?.match(/(?<=^ {2})(?!help\b)[\w-]+/gm);
  if (!names) return [path.join(" ")];
  const below = await Promise.all(names.map((name) => commandsWithoutCase([...path, name], known)));
  return below.flat();
}

function planOf(name, makeParameters) {
  if (typeof makeParameters === "string") return makeParameters;
  const plan = async (home) => {
    const words = [...name.split(" "), ...(await makeParameters(home))];
    return async () => ({ bytes: (await home.cli(words, "1:secret")).length });
  };
  return Object.assign(plan, { cold: true }, traits[name]);
}

/** `only` is what the benchmark was asked for. */
export async function commandCases(only) {
  const plans = Object.entries(parameters).map(([name, make]) => [name, planOf(name, make)]);
  const cases = { ...Object.fromEntries(plans), ...lifecycle };
  for (const name of ["backup", "restore"].filter((name) => name !== only))
    cases[name] = `It takes minutes on the large home, so it runs only with --only=${name}.`;
  requireCases(await commandsWithoutCase([], Object.keys(cases)));
  return cases;
}

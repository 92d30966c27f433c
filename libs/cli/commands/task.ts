import { type Command, Option } from "commander";
import { cadenceFields, taskFields } from "#tasks/task-fields";
import { action } from "../action.ts";
import { wholeNumber } from "../flags.ts";
import type { Output } from "../output.ts";
import { addFieldFlags } from "./task/fields.ts";

type Handler = (...parameters: never[]) => Promise<Output>;

/** Loaded on use, since the libraries for calendars and YAML would slow the start of the others. */
const handlers = {
  add: async () => (await import("./task/save.ts")).add,
  edit: async () => (await import("./task/save.ts")).edit,
  list: async () => (await import("./task/list.ts")).list,
  show: async () => (await import("./task/show.ts")).show,
  apply: async () => (await import("./task/apply.ts")).apply,
  exportTasks: async () => (await import("./task/export.ts")).exportTasks,
  pause: async () => (await import("./task/change-state.ts")).pause,
  resume: async () => (await import("./task/change-state.ts")).resume,
  cancel: async () => (await import("./task/change-state.ts")).cancel,
  history: async () => (await import("./task/occurrences.ts")).history,
  run: async () => (await import("./task/occurrences.ts")).run,
  preview: async () => (await import("./task/preview.ts")).preview,
} satisfies Record<string, () => Promise<Handler>>;

function lazy(name: keyof typeof handlers) {
  return action(
    async (...parameters: unknown[]): Promise<Output> =>
      Reflect.apply(await handlers[name](), undefined, parameters),
  );
}

export function addTaskCommands(program: Command): void {
  const task = program.command("task").description("what Errand does, and when");
  const command = (usage: string, description: string, handler: keyof typeof handlers) =>
    task.command(usage).description(description).action(lazy(handler));
  const revision = () =>
    new Option("--revision <n>", "refuse unless it is at this revision").argParser(wholeNumber);

  addFieldFlags(
    command("add <name>", "save a task; with no cadence it is manual", "add"),
    taskFields,
  )
    .option("--no-project", "do not copy the current project")
    .option("--idempotency-key <key>", "makes repeating this command safe");
  command("list", "list your tasks", "list")
    .option("--site <name>", "only those that read this site")
    .option("--all", "cancelled ones too");
  command("show <name>", "a task's settings, next times and revisions", "show");
  addFieldFlags(
    command("edit <name>", 'change the fields given; "default" resets one', "edit"),
    taskFields,
  )
    .option("--name <name>", "rename it")
    .option("--manual", "remove its cadence")
    .option("--no-site", "remove its sites")
    .option("--no-project", "remove its project")
    .option("--no-scope", "remove the scopes that --scope gave")
    .addOption(revision());
  command(
    "apply <file>",
    "save the tasks of a YAML or JSON file, or of - for stdin",
    "apply",
  ).option("--dry-run", "check it and say what would change");
  command("export [names...]", "print tasks as a file that apply takes", "exportTasks");
  command("pause <name>", "stop it from falling due", "pause").addOption(revision());
  command("resume <name>", "let it fall due again, from now on", "resume").addOption(revision());
  command("cancel <name>", "end it for good; its history stays", "cancel").addOption(revision());
  command("history <name>", "every due time and what came of it", "history").option(
    "--limit <n>",
    "how many",
    wholeNumber,
    50,
  );
  command("run <name>", "run it now", "run")
    .option("--wait", "wait for the answer")
    .option("--idempotency-key <key>", "makes repeating this command safe");
  addFieldFlags(
    command("preview", "the times at which a cadence would fire", "preview"),
    cadenceFields,
  )
    .option("--from <time>", "strictly after this; default: now")
    .option("--count <n>", "how many", wholeNumber, 5);
}

import { ConnectError } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";
import { allPages } from "#api/all-pages";
import { assertDefined } from "#api/assert-defined";
import { batchesOf } from "#api/batches";
import type { ErrandClient } from "#api/client";
import { mapInBatches, rememberLookUps } from "#api/look-ups";
import { failureOf, hasReason, refusalOf } from "#api/refusal";
import { type Task, TaskSchema } from "#proto/errand/task/v1/task";
import type { AppliedTask } from "#proto/errand/task/v1/task_service";
import { blamedTask } from "#tasks/apply-call";
import { cadenceKinds } from "#tasks/task-fields";
import { explain } from "../../action.ts";
import { openClient } from "../../open-client.ts";
import { table } from "../../output.ts";
import { plainJson } from "../../plain-json.ts";
import { readInput } from "../../read-input.ts";
import { warningsOf } from "./describe.ts";
import { type Field, kebabCase } from "./fields.ts";
import { faultyField, skippedDefaults, toDefinition } from "./read-spec.ts";
import { type Entry, parseTaskFile } from "./task-file.ts";

const maxFileBytes = 4 * 1024 * 1024;
/** As the proto's rules have it. */
const namesInCall = 200;
const maxNameLength = 100;

/** Saves all of a file's tasks, or none. */
export async function apply(path: string, { dryRun }: { dryRun?: boolean }) {
  const entries = parseTaskFile(path, await readInput(path, maxFileBytes));
  const applied = entries.length > 0 ? await send(path, entries, dryRun) : [];
  const results = applied.map(({ task, created, changes }) => ({
    task: assertDefined(task),
    changes,
    change: created ? "created" : changes.length > 0 ? "updated" : "unchanged",
  }));

  const warnings = [...new Set(results.flatMap(({ task }) => warningsOf(task)))];
  const rows = results.map(({ change, changes, task: { definition } }) => [
    assertDefined(definition).name,
    dryRun && change !== "unchanged" ? `would be ${change}` : change,
    definition?.modelId ? `${definition.providerId}/${definition.modelId}` : "default",
    definition?.requestedScopes.join(", ") ?? "",
    changes.join(", "),
  ]);
  return {
    get json() {
      const tasks = results.map(({ change, task }) => ({ change, ...plainJson(TaskSchema, task) }));
      return { tasks, warnings };
    },
    text: [
      table(["name", "result", "model", "scopes", "changes"], rows, "The file lists no task."),
      ...warnings,
    ].join("\n\n"),
  };
}

async function send(path: string, entries: Entry[], dryRun?: boolean): Promise<AppliedTask[]> {
  const client = rememberLookUps(openClient());
  const saved = await findSaved(client, entries);
  const requests = await mapInBatches(entries, async (entry) => {
    const { spec, paused } = entry;
    const current = saved.get(spec.name);
    const definition = await toDefinition(client, spec, current?.definition).catch((error) =>
      Promise.reject(locate(path, entry, error)),
    );
    const target = current
      ? { existing: { id: current.id, revision: current.revision } }
      : { skipDefaults: skippedDefaults(spec) };
    return { count: entries.length, dryRun, definition, paused, ...target };
  });
  try {
    return (await client.tasks.applyTasks(createAsyncIterable(requests))).tasks;
  } catch (error) {
    const blamed = blamedTask(error);
    if (blamed) throw locate(path, assertDefined(entries[blamed.index]), error, blamed.message);
    if (dryRun || !hasReason(error, "SERVICE_UNAVAILABLE", "INTERNAL")) throw error;
    const cause = explain(error);
    const outcome = "Either every task was saved, or none. Apply the file again.";
    throw refusalOf({ ...cause, message: `${cause.message} ${outcome}` });
  }
}

/** The tasks that have the file's names now. A name that is too long is left for the save to refuse. */
async function findSaved({ tasks }: ErrandClient, entries: Entry[]): Promise<Map<string, Task>> {
  const all = entries
    .map(({ spec }) => spec.name)
    .filter((name) => [...name].length <= maxNameLength && !name.includes("\0"));
  const saved = new Map<string, Task>();
  for (const names of batchesOf(all, namesInCall)) {
    const found = await allPages(
      (page) => tasks.listTasks({ page, names, skipOccurrences: true }),
      (response) => response.tasks,
    );
    for (const task of found) saved.set(assertDefined(task.definition).name, task);
  }
  return saved;
}

/** Says which task and line a refusal is about. */
function locate(path: string, entry: Entry, error: unknown, cause?: string): unknown {
  if (ConnectError.from(error).details.length === 0) return error;
  const failure = failureOf(error);
  const message = cause ?? failure.message;
  const field = faultyField(error) ?? fieldRefused(entry, { ...failure, message });
  const line = (field && entry.lines.get(field)) ?? entry.line;
  const name = entry.spec.name.slice(0, maxNameLength);
  return refusalOf({
    ...failure,
    message: `${path}, line ${line}: task "${name}": ${message} Nothing was saved.`,
  });
}

const fieldsByReason: Record<string, readonly Field[]> = {
  CRON_INVALID: cadenceKinds,
  CADENCE_NEVER_FIRES: cadenceKinds,
  CREDENTIAL_IN_INSTRUCTION: ["instruction"],
  PROFILE_NOT_READY: ["sites"],
};

/** The server knows no lines, but its reason or its message tells the field. */
function fieldRefused({ lines }: Entry, { reason, message }: { reason: string; message: string }) {
  return [...lines.keys()].find(
    (field) =>
      fieldsByReason[reason]?.includes(field) ??
      (message.includes(`.${kebabCase(field).replaceAll("-", "_")}`) ||
        (field === "scopes" && message.includes("scope"))),
  );
}

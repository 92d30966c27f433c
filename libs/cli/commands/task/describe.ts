import { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { assertDefined } from "#api/assert-defined";
import type { ErrandClient } from "#api/client";
import { toWord } from "#api/enum-words";
import { tolerate } from "#api/refusal";
import { PermissionMode, PermissionModeSchema } from "#proto/errand/common/v1/execution";
import { type Task, type TaskDefinition, TaskSchema } from "#proto/errand/task/v1/task";
import { timesAfter } from "#tasks/calendar";
import { defaultText, fieldText, isCap } from "#tasks/field-text";
import { plainEntries } from "#tasks/task-fields";
import { withCommand } from "#wording/next-step-commands";
import { autoModeWarning } from "#wording/run-words";
import { describeCadence, describeState, shortMonthWarning } from "#wording/task-words";
import { details, localTime } from "../../output.ts";
import { plainJson } from "../../plain-json.ts";
import { kebabCase } from "./fields.ts";
import { findNames, toSpec } from "./write-spec.ts";

const digestNote =
  "builtin/digest is not a language model: it lists a site's new items, ranked by your instruction's words. For more, see `errand model add`.";

const schemaNote =
  "It cannot fill in an output schema, so this task's runs fail until it has a model.";

export function warningsOf({ definition }: Task): string[] {
  const shortMonths = shortMonthWarning(definition?.cadence);
  return [
    ...(definition?.providerId === "builtin" ? [digestNote] : []),
    ...(definition?.providerId === "builtin" && definition.outputSchema ? [schemaNote] : []),
    ...(definition?.permissionMode === PermissionMode.AUTO ? [autoModeWarning] : []),
    ...(shortMonths ? [shortMonths] : []),
  ];
}

/** A task with the settings that its next run would get. */
export async function describeTask(client: ErrandClient, task: Task) {
  const definition = assertDefined(task.definition);
  const [names, model, mode] = await Promise.all([
    findNames(client),
    effectiveModel(client, definition),
    effectiveMode(client, definition),
  ]);
  const spec = toSpec(definition, names);
  const cadence = describeCadence(definition.cadence);
  const times = nextTimes(task);
  const warnings = warningsOf({
    ...task,
    definition: { ...definition, providerId: model.providerId, permissionMode: mode.value },
  });
  const modeWord = toWord(PermissionModeSchema, mode.value);
  const source = (own: boolean) => (own ? "the task's own" : "follows the default");
  const zone = definition.cadence?.timeZone || undefined;
  return {
    json: {
      ...plainJson(TaskSchema, task),
      cadence,
      nextTimes: times.map((time) => time.toISOString()),
      effectiveModel: model,
      effectiveMode: { mode: modeWord, own: mode.own },
      warnings,
    },
    lines: {
      State: [describeState(task), task.pauseCause && withCommand(task.pauseCause)]
        .filter(Boolean)
        .join(": "),
      Instruction: definition.instruction,
      Cadence: cadence,
      Next: times.map((time) => localTime(timestampFromDate(time), zone)).join("\n"),
      [spec.sites?.[1] ? "Sites" : "Site"]: spec.sites?.join(", "),
      Project:
        spec.projectAccess === "none"
          ? `${spec.project} (no access to its files; --project grants it)`
          : (spec.project ?? undefined),
      Scopes: definition.requestedScopes.join(", ") || "none",
      Model: `${model.providerId}/${model.modelId} (${source(model.own)}${model.available ? "" : "; unavailable, so its runs fail"})`,
      Mode: `${modeWord} (${source(mode.own)})`,
      Channels: spec.channels ?? "all",
      ...describePlainFields(definition),
    },
  };
}

export function describeSaved(
  heading: string,
  described: Awaited<ReturnType<typeof describeTask>>,
) {
  const { json, lines } = described;
  return { json, text: [heading, details(lines), ...json.warnings].join("\n\n") };
}

async function effectiveModel({ models }: ErrandClient, { providerId, modelId }: TaskDefinition) {
  const { model } =
    (await (modelId
      ? models.getModel({ model: `${providerId}/${modelId}` })
      : models.getDefaults({})
    ).catch(tolerate("MODEL_UNAVAILABLE"))) ?? {};
  return {
    providerId: providerId ?? model?.providerId,
    modelId: modelId ?? model?.modelId,
    own: modelId !== undefined,
    available: model !== undefined,
  };
}

async function effectiveMode({ approvals }: ErrandClient, definition: TaskDefinition) {
  if (definition.permissionMode) return { value: definition.permissionMode, own: true };
  const value = definition.cadence ? PermissionMode.ASK : (await approvals.getDefaultMode({})).mode;
  return { value, own: false };
}

function nextTimes({ nextDueAt, definition }: Task): Date[] {
  if (!nextDueAt) return [];
  const times = [timestampDate(nextDueAt)];
  for (const time of timesAfter(definition?.cadence, timestampDate(nextDueAt))) {
    if (times.push(time) === 3) break;
  }
  return times;
}

/** A line for each, with its default if it is absent. The caps share one. */
function describePlainFields(definition: TaskDefinition): Record<string, string> {
  const lines: Record<string, string> = {};
  const caps: string[] = [];
  for (const [key, field] of plainEntries) {
    const text = fieldText(definition, field) ?? defaultText(field);
    const phrase = field.phrase?.(text) ?? text;
    const heading = key.charAt(0).toUpperCase() + kebabCase(key).slice(1).replaceAll("-", " ");
    if (isCap(field)) caps.push(phrase);
    else lines[heading] = phrase;
  }
  return { ...lines, Caps: caps.join(", ") };
}

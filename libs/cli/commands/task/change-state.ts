import { assertDefined } from "#api/assert-defined";
import { type Task, TaskSchema } from "#proto/errand/task/v1/task";
import { errandCommand } from "#wording/commands";
import { describeState } from "#wording/task-words";
import { openClient } from "../../open-client.ts";
import { localTime } from "../../output.ts";
import { plainJson } from "../../plain-json.ts";

function changeState(
  call: "pauseTask" | "resumeTask" | "cancelTask",
  say: (name: string, task: Task) => string,
) {
  return async (name: string, { revision }: { revision?: number }) => {
    const response = await openClient().tasks[call]({ task: name, expectedRevision: revision });
    const task = assertDefined(response.task);
    return { json: plainJson(TaskSchema, task), text: say(name, task) };
  };
}

export const pause = changeState(
  "pauseTask",
  (name) => `Paused ${name}. Nothing falls due until ${errandCommand("task", "resume", name)}.`,
);

export const resume = changeState("resumeTask", (name, task) => {
  const { nextDueAt, definition } = task;
  if (describeState(task) === "missed")
    return `Resumed ${name}, but it has missed its time. Give it another, or use ${errandCommand("task", "run", name)}.`;
  const zone = definition?.cadence?.timeZone || undefined;
  const next = nextDueAt ? `It is next due at ${localTime(nextDueAt, zone)}.` : "Nothing is due.";
  return `Resumed ${name}. ${next}`;
});

export const cancel = changeState("cancelTask", (name) => `Cancelled ${name}. Its history stays.`);

import { setTimeout as sleep } from "node:timers/promises";
import { toJsonString } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import type { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { assertDefined } from "#api/assert-defined";
import type { ErrandClient } from "#api/client";
import { refusal, refusalOf, tolerate } from "#api/refusal";
import { untrusted } from "#observation/untrusted";
import { isSiteLimited } from "#policy/site-limit";
import { type Run, RunService } from "#proto/errand/conversation/v1/conversation_service";
import { type Occurrence, OccurrenceStatus, type Task } from "#proto/errand/task/v1/task";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { describeCadence, describeOutcome, describeState } from "#wording/task-words";
import { type Agent, looksUp, offerTool } from "./tool.ts";

/** Clients commonly give a call up after a minute. */
const maxWaitMs = 45_000;

export function offerTaskTools(server: McpServer, agent: Agent): void {
  const { api, caller } = agent;

  offerTool(server, agent, "list_tasks", {
    title: "List tasks",
    description: "List the owner's tasks that this token may see, with their instructions.",
    inputSchema: z.strictObject({
      page: z.string().max(100).optional().describe("From the last result, for more tasks"),
    }),
    annotations: looksUp,
    calls: [TaskService.method.listTasks],
    async run({ page }, signal) {
      const { tasks, nextPageToken } = await api.tasks.listTasks(
        { page: { size: 200, token: page } },
        { signal },
      );
      if (tasks.length === 0) return "There is no task that this token may see.";
      const more = nextPageToken && `\nMore tasks: page "${nextPageToken}".`;
      // Another program may have written an instruction.
      return untrusted(tasks.map(describeTask).join("\n\n")) + more;
    },
  });

  offerTool(server, agent, "run_task", {
    title: "Run a task",
    description:
      "Run one of the owner's tasks now, and get its result. It may cost model tokens, the owner is sent the result too, and the items that it reports are not new to its next run.",
    inputSchema: z.strictObject({
      task: z.string().min(1).max(100).describe("A name from list_tasks"),
      run: z.uuid().optional().describe("Start nothing, and wait for this earlier run"),
    }),
    annotations: {
      readOnlyHint: false,
      // Other tokens can run a task that clicks on a site or changes files.
      destructiveHint: !isSiteLimited(caller),
      idempotentHint: false,
      openWorldHint: true,
    },
    calls: [TaskService.method.runTask, TaskService.method.getOccurrence, RunService.method.getRun],
    async run({ task, run }, signal) {
      const { occurrence } = run
        ? await api.tasks.getOccurrence({ id: run }, { signal })
        : await api.tasks.runTask({ task }, { signal });
      return awaitResult(api, assertDefined(occurrence), signal);
    },
  });
}

function describeTask(task: Task): string {
  const { name, cadence, instruction } = assertDefined(task.definition);
  const [last] = task.recentOccurrences;
  const facts = [
    describeCadence(cadence),
    describeState(task),
    last && `last run: ${describeOutcome(last)}`,
  ];
  return `## ${name}\n${facts.filter(Boolean).join("; ")}\n${instruction}`;
}

async function awaitResult(api: ErrandClient, started: Occurrence, signal: AbortSignal) {
  const { id } = started;
  const findRun = async () =>
    (await api.runs.getRun({ id }, { signal }).catch(tolerate("RUN_NOT_FOUND")))?.run;
  const again = `Call run_task again with run "${id}" for its result.`;
  const deadline = performance.now() + maxWaitMs;
  let occurrence = started;
  for (let restMs = 50; occurrence.status === OccurrenceStatus.STARTED; restMs *= 1.3) {
    if (performance.now() > deadline) return `The run has not ended yet. ${again}`;
    await sleep(Math.min(restMs, 1000), undefined, { signal });
    // The run goes on while a service restarts, and an error here would invite a second run.
    const [now, run] = await Promise.all([
      api.tasks.getOccurrence({ id }, { signal }).catch(tolerate("SERVICE_UNAVAILABLE")),
      findRun().catch(tolerate("SERVICE_UNAVAILABLE")),
    ]);
    if (run?.wait)
      return `The run has not ended: it waits (${run.wait.reason}), and only its owner can help. ${again}`;
    occurrence = now?.occurrence ?? occurrence;
  }
  if (occurrence.status === OccurrenceStatus.SUCCEEDED) return describeResult(await findRun());
  if (occurrence.failure) throw refusalOf(occurrence.failure);
  throw refusal(
    "RUN_CLOSED",
    `There is no result. Its outcome is: ${describeOutcome(occurrence)}.`,
  );
}

function describeResult(run: Run | undefined): string {
  if (!run?.outcome)
    throw refusal("RUN_NOT_FOUND", "The run succeeded, but its result is no longer kept.");
  const { answer, result, notes, nothingNew } = run.outcome;
  if (result) return untrusted([toJsonString(ValueSchema, result), ...notes].join("\n"));
  if (answer) return untrusted(answer);
  return nothingNew ? "Nothing new since the task's last run." : "The run ended with no answer.";
}

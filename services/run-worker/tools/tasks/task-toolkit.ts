import type { Client } from "@connectrpc/connect";
import * as z from "zod";
import { assertDefined } from "#api/assert-defined";
import { fromWord } from "#api/enum-words";
import { type Reason, refusal, tolerate } from "#api/refusal";
import { untrusted } from "#observation/untrusted";
import { holds } from "#policy/scopes";
import { TaskVerbSchema } from "#proto/errand/approval/v1/action";
import { Actor } from "#proto/errand/common/v1/caller";
import { ChatService } from "#proto/errand/scheduler/v1/chat_service";
import type { Task } from "#proto/errand/task/v1/task";
import { siteIdsOf } from "#tasks/sites";
import { titleOfText } from "#wording/title";
import { shortenToTokens } from "../../agent/context-window.ts";
import type { RunContext } from "../../agent/run-context.ts";
import { defineTool, type Tool, type Toolkit } from "../../agent/tool.ts";
import { approvalWait } from "../../agent/wait.ts";
import { ConversationRow } from "../../conversations/conversation-row.ts";
import { checkEditNeedsNoSite, checkNewTaskHasSite } from "./check-has-site.ts";
import { describeTask, localMinute } from "./describe-task.ts";
import { timingOf } from "./timing.ts";

interface Tasks {
  run: RunContext;
  scheduler: Client<typeof ChatService>;
  timeZone?: string;
  /** The task whose occurrence began the conversation. */
  originId?: string;
}

const recoverable: Reason[] = [
  "ACTION_UNCERTAIN",
  "APPROVAL_DENIED",
  "CADENCE_NEVER_FIRES",
  "CREDENTIAL_IN_INSTRUCTION",
  "CRON_INVALID",
  "INVALID_REQUEST",
  "NAME_TAKEN",
  "OPERATOR_DENIED",
  "OWNER_REQUIRED",
  "PROFILE_NOT_FOUND",
  "PROFILE_SCOPE_MISSING",
  "REVISION_STALE",
  "SCOPE_MISSING",
  "TASK_CANCELLED",
  "TASK_NEEDS_SITE",
  "TASK_NOT_FOUND",
  "TASK_UNREADABLE",
  "TIME_ZONE_INVALID",
];

export async function taskToolkit(run: RunContext): Promise<Toolkit | undefined> {
  const { worker, seed } = run;
  const caller = assertDefined(seed.caller);
  if (caller.actor !== Actor.OWNER) return undefined;
  const conversation = await worker.db.findOne(ConversationRow, seed.conversationId);
  const tasks: Tasks = {
    run,
    scheduler: worker.client(ChatService, "scheduler", worker.settings.ERRAND_SCHEDULER_ADDRESS),
    timeZone: seed.timeZone || worker.directory().find(caller)?.timeZone,
    originId: conversation?.taskId,
  };
  // A delegate may have named the task.
  const name = untrusted(conversation?.title ?? "");
  const origin = `This conversation began as a run of this task: ${name}\nWhen the owner wants its future runs to differ, call change_task with edit and append, leaving out task.`;
  return {
    tools: [listTool(tasks), changeTool(tasks)],
    guidance: tasks.originId && holds(caller, "schedule.write") ? [origin] : [],
  };
}

function listTool({ run, scheduler, timeZone }: Tasks): Tool {
  return defineTool({
    name: "list_tasks",
    description: "List the owner's scheduled tasks, or show one's whole instruction.",
    input: z.strictObject({ task: z.string().optional(), page: z.string().optional() }),
    recoverable,
    async run({ task, page }) {
      const { tasks, nextPageToken } = await scheduler.showTasks(
        { runId: run.seed.runId, task, page: { size: 20, token: page } },
        { signal: run.signal },
      );
      const lines = tasks.map((one) => {
        const { instruction } = assertDefined(one.definition);
        return `${describeTask(one, timeZone)}\n  ${task ? instruction : titleOfText(instruction)}`;
      });
      // A delegate may have written an instruction.
      const list = untrusted(shortenToTokens(lines.join("\n") || "None.", run.observationTokens));
      const more = nextPageToken && ` More: page "${nextPageToken}".`;
      return {
        text: `${list}\nIt is now ${localMinute(new Date(), timeZone)}.${more}`,
        memo: tasks.map(sightingOf),
      };
    },
  });
}

/** Strict, so that a model which asks for a project, mode or scope hears that it cannot have one. */
const change = z.strictObject({
  action: z.enum(["create", "edit", "pause", "resume", "cancel"]),
  task: z.string().optional().describe("Name of the task to change"),
  name: z.string().optional().describe("New name"),
  instruction: z.string().optional().describe("The whole instruction; it must stand alone"),
  append: z.string().optional().describe("Text to add to the instruction"),
  when: z
    .string()
    .optional()
    .describe('Five-field cron, "every 2h", "2030-01-31 07:00" or "manual"'),
  timeZone: z.string().optional().describe("Only if the owner names one"),
  site: z
    .boolean()
    .optional()
    .describe("With create: let it read this conversation's site. A task reads no page without"),
});

async function checkHasSite({ run, scheduler, originId }: Tasks, input: z.infer<typeof change>) {
  const words = [input.instruction, input.append].filter(Boolean).join("\n");
  if (input.action === "create") return checkNewTaskHasSite(run, words, input.site);
  const task = input.task || originId;
  if (input.action !== "edit" || !words || !task || input.site) return;
  const shown = await scheduler
    .showTasks({ runId: run.seed.runId, task }, { signal: run.signal })
    .catch(tolerate("SCOPE_MISSING"));
  const definition = shown?.tasks[0]?.definition;
  if (definition && siteIdsOf(definition).length === 0)
    await checkEditNeedsNoSite(run, words, input.site);
}

function changeTool(tasks: Tasks): Tool {
  const { run, scheduler, timeZone, originId } = tasks;
  return defineTool({
    name: "change_task",
    description:
      "Create or change a scheduled task. Errand asks the owner to approve; you need not.",
    input: change,
    recoverable,
    check: (input) => checkHasSite(tasks, input),
    async run({ action, when, site, name, instruction, append, ...input }, callId) {
      const reference = input.task || originId;
      if (!reference && action !== "create") throw refusal("INVALID_REQUEST", "Name the task.");
      const timing = timingOf(when, input.timeZone, timeZone);
      const { task } = await scheduler.changeTask(
        {
          call: { runId: run.seed.runId, callId },
          verb: fromWord(TaskVerbSchema, action),
          task: reference,
          expectedRevision: revisionSeen(run, reference),
          content: {
            name: action === "create" ? name || input.task : name,
            instruction,
            append,
            timing,
          },
          readSite: site,
          defaultModel: run.transcript.modelSteps()[0]?.model,
        },
        { signal: run.signal },
      );
      if (!task) return approvalWait;
      return {
        text: `Done: ${describeTask(task, timeZone)}`,
        input: {
          ...input,
          action,
          when,
          site,
          name,
          instruction,
          append,
          task: sightingOf(task).name,
        },
        memo: [sightingOf(task)],
      };
    },
  });
}

function sightingOf({ id, definition, revision }: Task) {
  return { id, name: definition?.name, revision };
}

/** A change rests on what the run last saw of its task, without the model having to say so. */
function revisionSeen({ transcript }: RunContext, reference: string | undefined) {
  return transcript
    .toolSteps()
    .filter(({ toolName }) => toolName === "list_tasks" || toolName === "change_task")
    .flatMap(({ memo = [] }) => memo as ReturnType<typeof sightingOf>[])
    .findLast(({ id, name }) => reference === id || reference === name)?.revision;
}

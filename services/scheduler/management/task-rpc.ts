import type { DescMethod } from "@bufbuild/protobuf";
import { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { HandlerContext, ServiceImpl } from "@connectrpc/connect";
import { assertDefined } from "#api/assert-defined";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { ownerOf } from "#directory/directory";
import { checkAccess } from "#policy/access";
import type { TaskAdmissionService } from "#proto/errand/scheduler/v1/task_admission_service";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { findPage } from "#runtime/database/paging";
import type { Loop } from "#runtime/loop";
import { callerOf } from "#runtime/rpc/caller";
import type { Runtime } from "#runtime/service";
import { receiveTasks } from "#tasks/apply-call";
import { previewTimes } from "#tasks/calendar";
import { OccurrenceRow, toOccurrence } from "../occurrences/occurrence-row.ts";
import { runNow } from "../occurrences/run-now.ts";
import { findTask } from "../tasks/find-task.ts";
import { type LockedTask, lockTask, type TaskReference } from "../tasks/locked-task.ts";
import { listRevisions } from "../tasks/revisions.ts";
import { occurrencesWithin } from "../tasks/site-limit.ts";
import { checkMayEdit } from "../tasks/task-authority.ts";
import type { Transact, Work } from "../work.ts";
import { applyTasks } from "./apply-tasks.ts";
import { cancelTask, pauseTask, resumeTask } from "./change-state.ts";
import { describeTask, listTasks } from "./describe-tasks.ts";
import { createTask, reviseTask } from "./save-task.ts";

/** The caller of a call that changes something. The scheduler checks its access again, for itself. */
function writerOf(context: HandlerContext, method: DescMethod = context.method) {
  const caller = callerOf(context);
  checkAccess(caller, method);
  return caller;
}

export function createTaskAdmissionRpc(
  transact: Transact,
  scheduling: Pick<Loop, "wake">,
): ServiceImpl<typeof TaskAdmissionService> {
  return {
    async admitTask({ request, ...lookedUp }, context) {
      const caller = writerOf(context, TaskService.method.createTask);
      const created = await transact((work) =>
        createTask(work, caller, assertDefined(request), lookedUp),
      );
      scheduling.wake();
      return { created };
    },

    async *admitTasks(messages, context) {
      const caller = writerOf(context, TaskService.method.applyTasks);
      const entries = await receiveTasks(messages, ({ request }) => assertDefined(request));
      const results = await transact((work) => applyTasks(work, caller, entries));
      scheduling.wake();
      yield* results;
    },
  };
}

export function createTaskRpc(
  { db, directory }: Runtime,
  transact: Transact,
  scheduling: Pick<Loop, "wake">,
): Omit<ServiceImpl<typeof TaskService>, "applyTasks"> {
  /** For a change that may bring the next due time forward. */
  const retime: Transact = (work) => transact(work).finally(scheduling.wake);

  async function getTask({ task: reference }: TaskReference, context: HandlerContext) {
    const caller = callerOf(context);
    return { task: await describeTask(db, await findTask(db, caller, reference), caller) };
  }

  function changeState(change: (work: Work, task: LockedTask) => Promise<void>) {
    return async (request: TaskReference, context: HandlerContext) => {
      const caller = writerOf(context);
      const id = await retime(async (work) => {
        const task = await lockTask(work.tx, caller, request);
        checkMayEdit(caller, task.definition);
        await change(work, task);
        return task.id;
      });
      return getTask({ task: id }, context);
    };
  }

  return {
    getTask,
    listTasks: (request, context) => listTasks(db, callerOf(context), request),
    createTask: (request, context) =>
      retime((work) => createTask(work, writerOf(context), request)),
    updateTask: (request, context) =>
      retime(async (work) => ({
        task: await reviseTask(work, writerOf(context), request, () =>
          assertDefined(request.definition),
        ),
      })),
    pauseTask: changeState(pauseTask),
    resumeTask: changeState(resumeTask),
    cancelTask: changeState(cancelTask),

    async listRevisions({ task, before }, context) {
      const row = await findTask(db, callerOf(context), task);
      return { revisions: await listRevisions(db, row, before) };
    },

    previewCadence({ cadence, from, count }, context) {
      const timeZone = cadence?.timeZone || (directory().find(callerOf(context))?.timeZone ?? "");
      const after = from ? timestampDate(from) : new Date();
      const times = cadence ? previewTimes({ ...cadence, timeZone }, after, count || 5) : [];
      return { times: times.map(timestampFromDate), timeZone };
    },

    async runTask(request, context) {
      const row = await transact((work) => runNow(work, writerOf(context), request));
      return { occurrence: toOccurrence(row) };
    },

    async getOccurrence({ id }, context) {
      const caller = callerOf(context);
      const where = { ...ownerOf(caller), id, ...occurrencesWithin(caller) };
      const row = await db.findOne(OccurrenceRow, where);
      if (!row)
        throw refusal(
          "OCCURRENCE_NOT_FOUND",
          "There is no such occurrence.",
          nextStep("SHOW_TASK_HISTORY"),
        );
      return { occurrence: toOccurrence(row) };
    },

    async listOccurrences({ task, page }, context) {
      const { id: taskId } = await findTask(db, callerOf(context), task);
      const where = { taskId, ...occurrencesWithin(callerOf(context)) };
      const { rows, nextPageToken } = await findPage(db, OccurrenceRow, where, page);
      return { occurrences: rows.map(toOccurrence), nextPageToken };
    },
  };
}

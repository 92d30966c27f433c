import { randomUUID } from "node:crypto";
import { toJsonString } from "@bufbuild/protobuf";
import { failure } from "#api/refusal";
import type { Owner } from "#directory/directory";
import { type Failure, FailureSchema } from "#proto/errand/common/v1/failure";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { sql } from "#runtime/database/sql";
import { notify } from "../notify.ts";
import type { LockedTask } from "../tasks/locked-task.ts";
import { TaskRow } from "../tasks/task-row.ts";
import type { Work } from "../work.ts";
import { settleDue } from "./record-occurrences.ts";

const stoppedWhenDue = {
  [TaskState.PAUSED]: failure("TASK_PAUSED", "The task was paused just as it fell due."),
  [TaskState.CANCELLED]: failure("TASK_CANCELLED", "The task was cancelled just as it fell due."),
};

/**
 * Ends a task's occurrences, for now or for good. Every due time must be accounted for, so one that
 * the scheduler has not reached yet goes on record, and starts nothing.
 */
export async function stopTask(
  work: Work,
  task: LockedTask,
  state: keyof typeof stoppedWhenDue,
  cause?: Failure,
): Promise<void> {
  await settleDue(work, [task], stoppedWhenDue[state]);
  const change = { state, nextDueAt: null, pauseCause: cause ?? null, awaitsSignIn: false };
  await work.tx.nativeUpdate(TaskRow, task.id, change);
}

/** Pauses an active task on Errand's own account, and tells its owner why. */
export async function pauseUnasked(work: Work, task: LockedTask, cause: Failure): Promise<void> {
  await stopTask(work, task, TaskState.PAUSED, cause);
  notify(work, [{ id: randomUUID(), task, kind: NoticeKind.PAUSED, failure: cause }]);
}

const keptFaulting = failure(
  "INTERNAL",
  "Errand kept hitting a fault of its own when this task fell due, so the task did not run and is paused. Its logs have the cause.",
);

/** For a task that cannot be started. Recording its due time may be what fails, so that is left out. */
export async function pauseForFault(work: Work, id: string): Promise<void> {
  const [task] = await sql<Owner & { id: string; name: string }>(work.tx)`
    update task set state = 'paused', next_due_at = null, awaits_sign_in = false,
      pause_cause = ${toJsonString(FailureSchema, keptFaulting)}
    where id = ${id} and state = 'active'
    returning id, tenant, principal, name`;
  if (task)
    notify(work, [{ id: randomUUID(), task, kind: NoticeKind.PAUSED, failure: keptFaulting }]);
}

import { randomUUID } from "node:crypto";
import { batchesOf } from "#api/batches";
import { nextStep } from "#api/next-step";
import { failure } from "#api/refusal";
import { formatUtc, hourMs } from "#api/time";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { theFuture } from "#runtime/clock/repairs";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { notify } from "../notify.ts";
import { type LockedTask, readLocked } from "../tasks/locked-task.ts";
import type { Transact, Work } from "../work.ts";
import { decideRewind, type Mistimed } from "./decide-rewind.ts";

const batchSize = 250;
/** A run that came less early than this is as good as one on time. */
const worthTellingMs = 2 * hourMs;

type Ledger = Pick<Mistimed, "fired" | "missedFrom">;

/** Works out afresh each next due time that was set before the clock went back. Returns how many. */
export async function rewindTasks(db: Database, transact: Transact): Promise<number> {
  const mistimed = await sql<{ id: string }>(db)`
    select id from task where timed_at > ${theFuture} order by id`;
  for (const batch of batchesOf(mistimed, batchSize)) {
    const ids = batch.map(({ id }) => id);
    await transact((work) => rewindBatch(work, ids));
  }
  return mistimed.length;
}

async function rewindBatch(work: Work, ids: string[]): Promise<void> {
  const { tx, now } = work;
  const locked = await sql<{ id: string }>(tx)`
    select id from task where id = any(${ids}::uuid[]) and timed_at > ${theFuture}
    order by id for update`;
  for (const task of await readLocked(tx, locked)) {
    const ledger = await readLedger(work, task);
    const next = task.state === TaskState.ACTIVE ? tryRewind(task, ledger, now) : undefined;
    await sql(tx)`
      update task set next_due_at = ${next}, held_until = null, timed_at = now() where id = ${task.id}`;
    const early = ledger.fired.find((time) => time.getTime() > now.getTime() + worthTellingMs);
    if (early && task.state === TaskState.ACTIVE) tellOfEarlyRun(work, task, early);
  }
}

/** A stored cadence can stop making sense. Its task is then due at once, and is paused with that reason. */
function tryRewind(task: LockedTask, ledger: Ledger, now: Date): Date | undefined {
  if (!task.definition) return task.nextDueAt && now;
  try {
    return decideRewind({ ...task, ...ledger, cadence: task.definition.cadence }, now);
  } catch {
    return now;
  }
}

/** A count of missed times can be reopened unless a later due time, which has really come, is on record. */
async function readLedger({ tx, now }: Work, { id, revision }: LockedTask): Promise<Ledger> {
  const rows = await sql<{ dueAt: Date; isMissed: boolean; isOwed: boolean }>(tx)`
    select due_at, status = 'missed' as is_missed,
      created_at > ${theFuture} and revision = ${revision} as is_owed
    from occurrence
    where task_id = ${id} and not manual and due_at >= coalesce(
      (select max(due_at) from occurrence where task_id = ${id} and not manual and due_at <= ${now}),
      ${now})
    order by due_at`;
  return {
    fired: rows.filter(({ isMissed }) => !isMissed).map(({ dueAt }) => dueAt),
    missedFrom: rows.find(({ isMissed, isOwed }) => isMissed && isOwed)?.dueAt,
  };
}

/** No time fires twice, so the owner would otherwise wait in vain on that day. */
function tellOfEarlyRun(work: Work, task: LockedTask, dueAt: Date): void {
  const cause = failure(
    "DUE_TIME_MISSED",
    `The clock was ahead, and has been set back. Meanwhile this task fired for ${formatUtc(dueAt)}, and will not fire for that time again. Times that were called missed, but are still to come, will fire.`,
    nextStep("SHOW_TASK_HISTORY"),
  );
  notify(work, [{ id: randomUUID(), task, kind: NoticeKind.MISSED, failure: cause }]);
}

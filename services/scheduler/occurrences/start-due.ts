import type { Database } from "#runtime/database/database";
import { type Fragment, fragment, sql } from "#runtime/database/sql";
import { isOutage, limitFaults, type TryOrGiveUp } from "#runtime/faults";
import type { Log } from "#runtime/log";
import type { Loop } from "#runtime/loop";
import type { Runtime } from "#runtime/service";
import { type LockedTask, readLocked } from "../tasks/locked-task.ts";
import { TaskRow } from "../tasks/task-row.ts";
import type { Transact, Work } from "../work.ts";
import { countFailures } from "./count-failures.ts";
import { settleDue } from "./record-occurrences.ts";
import { pauseForFault } from "./stop-task.ts";

const batchSize = 250;
const afterFaultMs = 1000;
/** Bounds how late an occurrence is after a laptop's sleep, or when another replica saved it and died. */
const longestRestMs = 5000;
/**
 * A waiting run ends when its task next falls due. This is the time that its outcome has to arrive.
 * It counts from when the due time is first seen: during a sleep or a stop, no run could end.
 */
export const overlapGraceMs = 10_000;

/** Starts an occurrence of each task as it falls due. Returns the way to say that a due time may have changed. */
export function startScheduling(
  { db, log, loop }: Runtime,
  transact: Transact,
): Pick<Loop, "wake"> {
  return loop("starting due tasks", createSchedulingPass(db, transact, log));
}

/**
 * A pass starts one batch, and returns how long to rest. Tenants take turns: each batch starts after
 * the tenant that ended the last, so one tenant's burst delays another by a single batch.
 */
export function createSchedulingPass(
  db: Database,
  transact: Transact,
  log: Log,
): () => Promise<number> {
  const tryOrGiveUp = limitFaults(log, "starting a task");
  let lastTenant = "";
  return async () => {
    if (!lastTenant) {
      const [next] = await sql<{ at?: Date; now: Date }>(db)`
        select min(fire_at) as at, now() from task`;
      const restMs = next?.at ? next.at.getTime() - next.now.getTime() : Infinity;
      if (restMs > 0) return Math.min(restMs, longestRestMs);
    }
    const claimed = await transact((work) =>
      startBatch(work, fragment`tenant > ${lastTenant}`),
    ).catch((error: unknown) => (isOutage(error) ? Promise.reject(error) : undefined));
    if (!claimed) {
      const tried = await startEachAlone(db, transact, tryOrGiveUp, lastTenant);
      lastTenant = tried[batchSize - 1]?.tenant ?? "";
      return lastTenant ? 0 : afterFaultMs;
    }
    // Another replica or an edit holds whatever is due.
    const isHeld = claimed.length === 0 && !lastTenant;
    lastTenant = claimed[batchSize - 1]?.tenant ?? "";
    return isHeld ? 50 : 0;
  };
}

/** The row locks last until the occurrences commit, so no two replicas start the same due time. */
async function startBatch(work: Work, only: Fragment): Promise<{ tenant: string }[]> {
  const claimed = await sql<{ id: string; tenant: string }>(work.tx)`
    select id, tenant from task where fire_at <= ${work.now} and ${only}
    order by tenant, fire_at limit ${batchSize} for update skip locked`;
  if (claimed.length === 0) return claimed;
  const tasks = await readLocked(work.tx, claimed);
  const mayYetEnd = ({ running, nextDueAt, heldUntil }: LockedTask) =>
    running && Number(heldUntil ?? 0) <= Number(nextDueAt);
  await waitForPreviousRuns(work, tasks.filter(mayYetEnd));
  const ready = tasks.filter((task) => !mayYetEnd(task));
  await countFailures(work, await settleDue(work, ready));
  return claimed;
}

/** After a batch has met a fault. A task that keeps causing it is paused, and holds up no other meanwhile. */
async function startEachAlone(
  db: Database,
  transact: Transact,
  tryOrGiveUp: TryOrGiveUp,
  afterTenant: string,
): Promise<{ tenant: string }[]> {
  const due = await sql<{ id: string; tenant: string }>(db)`
    select id, tenant from task where fire_at <= now() and tenant > ${afterTenant}
    order by tenant, fire_at limit ${batchSize}`;
  for (const { id } of due) {
    await tryOrGiveUp(
      id,
      () => transact((work) => startBatch(work, fragment`id = ${id}`)),
      () => transact((work) => pauseForFault(work, id)),
    );
  }
  return due;
}

/** The end of the task's run lifts the hold early. */
async function waitForPreviousRuns({ tx, now }: Work, tasks: LockedTask[]): Promise<void> {
  if (tasks.length === 0) return;
  const heldUntil = new Date(now.getTime() + overlapGraceMs);
  await tx.nativeUpdate(TaskRow, { id: { $in: tasks.map(({ id }) => id) } }, { heldUntil });
}

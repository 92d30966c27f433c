// A clock that was wrong can leave a task's next due time on one that has fired, or before it. Counting
// from there would call times missed that were not, and the count could not be stored under a fired time.
import type { Cadence } from "#proto/errand/task/v1/task";
import { sql } from "#runtime/database/sql";
import { nextTime } from "#tasks/calendar";
import type { LockedTask } from "../tasks/locked-task.ts";
import type { Work } from "../work.ts";

interface Fired {
  dueAt: Date;
  /** It fired while the clock was ahead, so it says nothing of the times before it. */
  isEarly: boolean;
}

/** The first due time from `firstDue` on that is still owed. `fired` has those since then, earliest first. */
export function firstOwed(cadence: Cadence | undefined, firstDue: Date, fired: Fired[]) {
  let first: Date | undefined = firstDue;
  for (const { dueAt, isEarly } of fired)
    if (!isEarly || dueAt.getTime() === first?.getTime()) first = nextTime(cadence, dueAt);
  return first;
}

/** `firstOwed` for each of these tasks that has fired since its next due time, by the task's id. */
export async function passOverFired({ tx, now }: Work, tasks: LockedTask[]) {
  const owed = new Map<string, Date | undefined>();
  if (tasks.length === 0) return owed;
  const rows = await sql<Fired & { taskId: string }>(tx)`
    select task_id, due_at, occurrence.created_at < due_at as is_early
    from task join occurrence on task_id = task.id
    where task.id = any(${tasks.map(({ id }) => id)}::uuid[])
      and not manual and status <> 'missed' and due_at between next_due_at and ${now}
    order by due_at`;
  for (const { id, definition, nextDueAt } of tasks) {
    const fired = rows.filter(({ taskId }) => taskId === id);
    if (nextDueAt && fired.length > 0)
      owed.set(id, firstOwed(definition?.cadence, nextDueAt, fired));
  }
  return owed;
}

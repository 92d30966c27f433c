import { capWait, redate, repairRows, theFuture } from "#runtime/clock/repairs";
import type { ClockRepairs } from "#runtime/clock/watch-clock";
import type { Database } from "#runtime/database/database";
import { fragment, sql } from "#runtime/database/sql";
import { rewindTasks } from "./occurrences/rewind-tasks.ts";
import { overlapGraceMs } from "./occurrences/start-due.ts";
import type { Transact } from "./work.ts";

const task = fragment`task`;
const occurrence = fragment`occurrence`;

export function clockRepairs(transact: Transact): ClockRepairs {
  return {
    waits: [
      (db) => rewindTasks(db, transact),
      capWait(task, fragment`held_until`, overlapGraceMs / 1000),
      repairRows(
        occurrence,
        fragment`status = 'started' and created_at > ${theFuture}`,
        fragment`created_at = now(), expires_at = now() + (expires_at - created_at)`,
      ),
    ],
    records: [
      withdrawMissed,
      redate(occurrence, fragment`created_at`),
      redate(occurrence, fragment`finished_at`),
      redate(task, fragment`failing_since`),
    ],
  };
}

/** A time that is still to come has not been missed. */
async function withdrawMissed(db: Database): Promise<number> {
  const withdrawn = await sql(db)`
    delete from occurrence where status = 'missed' and due_at > now()
      and task_id not in (select id from task where timed_at > ${theFuture})
    returning 1`;
  return withdrawn.length;
}

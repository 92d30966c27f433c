import type { JsonValue } from "@bufbuild/protobuf";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { readDefinition } from "../tasks/revisions.ts";
import { tryPlan } from "./plan-due.ts";

const leadMs = 3000;
/** With less time left, looking ahead could delay the firing. */
const leastLeadMs = 1000;
const mostCadences = 2000;

/**
 * Working out a cron's next time is the dearest part of firing a task, and the calendar remembers
 * its answers. So they are asked for shortly before a due time, when there is nothing else to do.
 * The function that is returned does that when the moment has come, and says how long to rest.
 */
export function createLookAhead(db: Database): (dueAt: Date) => Promise<number> {
  let seenAt = 0;
  return async (dueAt) => {
    const leftMs = () => dueAt.getTime() - Date.now();
    const spareMs = leftMs() - leadMs;
    if (spareMs > 0) return spareMs;
    if (seenAt === dueAt.getTime() || leftMs() < leastLeadMs) return leftMs();
    seenAt = dueAt.getTime();
    const rows = await sql<{ cadence?: JsonValue }>(db)`
      select distinct (
        select definition -> 'cadence' from revision
        where task_id = task.id and number = task.revision) as cadence
      from task where fire_at = ${dueAt} limit ${mostCadences}`;
    for (const { cadence = null } of rows) tryPlan(readDefinition({ cadence }), dueAt, dueAt);
    return leftMs();
  };
}

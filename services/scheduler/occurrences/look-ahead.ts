import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { mostTermsKept, readTerms, withTerms } from "../tasks/terms.ts";
import { tryPlan } from "./plan-due.ts";

const leadMs = 3000;
/** With less time left, looking ahead could delay the firing. */
const leastLeadMs = 1000;
const mostTasks = 20_000;

/**
 * Reading a task's terms and finding its next time are the dearest parts of firing it, and both are
 * remembered. So they are done shortly before a due time, when there is nothing else to do.
 * The function that is returned does that when the moment has come, and says how long to rest.
 */
export function createLookAhead(db: Database): (dueAt: Date) => Promise<number> {
  let seenAt = 0;
  return async (dueAt) => {
    const leftMs = () => dueAt.getTime() - Date.now();
    const spareMs = leftMs() - leadMs;
    if (spareMs > 0) return spareMs;
    const hasTime = leftMs() > leastLeadMs;
    if (!hasTime || seenAt === dueAt.getTime()) return leftMs();
    seenAt = dueAt.getTime();
    const rows = await sql<{ terms?: string }>(db)`
      select distinct terms
      from (select id, revision from task where fire_at = ${dueAt} limit ${mostTasks}) as task ${withTerms}
      limit ${mostTermsKept}`;
    for (const { terms } of rows) tryPlan(readTerms(terms), dueAt, dueAt);
    return leftMs();
  };
}

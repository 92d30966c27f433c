import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";

/** Ends all authority that a backup holds: any of it may have been spent since. */
export async function restoreConsent(tx: Database) {
  // An approval that had its permit is spent, and stays as the record of that.
  const approvals = await sql(tx)`
    update approval set status = 'expired'
    where status = 'pending' or (
      status = 'approved' and run_id in (select id from run where closed_at is null)
      and not exists (
        select from audit where allowed and (run_id, call_id) = (approval.run_id, approval.call_id)))
    returning id`;
  const runs = await sql<{ id: string }>(tx)`
    update run set closed_at = now(), cancelled = true, follow_spent = true
    where closed_at is null returning id`;
  await sql(tx)`delete from task_permission`;
  await sql(tx)`update pairing set code_digest = null`;
  // What an owner has deleted must still go from the run-worker and the messenger.
  await sql(tx)`delete from outbox where topic not in ('deletions', 'deletions-for-channels')`;
  return { runs: runs.map(({ id }) => id), approvals: approvals.length };
}

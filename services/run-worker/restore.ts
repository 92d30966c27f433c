import { create, fromBinary, toJsonString } from "@bufbuild/protobuf";
import { OutcomeSchema, RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { NoticesForwardedSchema, RunsEndedSchema } from "#proto/errand/event/v1/event";
import type { Database } from "#runtime/database/database";
import { cutByRestore } from "#runtime/database/restore";
import { sql } from "#runtime/database/sql";
import { endedRunsOf } from "#runtime/events/ended-runs";

const cancelled = create(OutcomeSchema, { status: RunStatus.CANCELLED, failure: cutByRestore });

/**
 * Ends every unfinished run. `ended` are the runs whose outcome is still on its way to the scheduler:
 * those events start nothing, and stay. `unsent` are the notices that the messenger had yet to get.
 */
export async function restoreRunWorker(tx: Database) {
  await sql(tx)`delete from run where seed is null`;
  await sql(tx)`
    update run set status = 'cancelled', outcome = ${toJsonString(OutcomeSchema, cancelled)},
      ready_at = null, wait = null, finished_at = now()
    where ready_at is not null`;
  const forwarded = await sql<{ payload: Buffer }>(tx)`
    select payload from outbox where topic = 'notices-for-channels'`;
  await sql(tx)`delete from outbox where topic <> 'outcomes'`;
  const outcomes = await sql<{ payload: Buffer }>(tx)`select payload from outbox`;
  return {
    unsent: forwarded.flatMap(({ payload }) => fromBinary(NoticesForwardedSchema, payload).notices),
    ended: outcomes
      .flatMap(({ payload }) => endedRunsOf(fromBinary(RunsEndedSchema, payload)))
      .map(({ runId }) => runId),
  };
}

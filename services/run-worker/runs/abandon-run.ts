import { create, toJsonString } from "@bufbuild/protobuf";
import { failure } from "#api/refusal";
import type { Owner } from "#directory/directory";
import { OutcomeSchema, RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { isOutage } from "#runtime/faults";
import { type Claim, stillHeld } from "../agent/claim.ts";
import { countOutcome } from "../metrics.ts";
import { raiseNotices } from "../notices/raise-notices.ts";
import type { Worker } from "../worker.ts";
import { emitOutcomes } from "./finish-runs.ts";

const cause = failure(
  "INTERNAL",
  "Errand gave this run up, because it kept hitting a fault of its own. Its logs have the cause. If the run could act on a site, check what it did there.",
);
const outcome = create(OutcomeSchema, { status: RunStatus.FAILED, failure: cause });

interface Abandoned extends Owner {
  interactive: boolean;
  conversationId?: string;
  title?: string;
  taskId?: string;
}

/**
 * Fails a run that cannot be opened, or cannot be ended in the usual way. Its seed, its steps or consent's
 * record may be what is damaged, so none of them is needed.
 */
export async function abandonRun(
  { db, log, commit, consent }: Worker,
  claim: Claim,
): Promise<void> {
  const { id } = claim;
  function unlessOutage(err: unknown): undefined {
    if (isOutage(err)) throw err;
    log.error({ err, runId: id }, "a step of giving a run up failed");
  }
  await consent.closeRuns({ runIds: [id] }).catch(unlessOutage);
  await commit(async (tx, emit) => {
    const run = await markFailed(tx, claim);
    if (!run) return;
    const { interactive, title = interactive ? "A message" : "A task", ...about } = run;
    if (!interactive) emitOutcomes(emit, [{ id, outcome }]);
    await raiseNotices(tx, emit, [
      { id, ...about, title, kind: NoticeKind.FAILURE, reason: cause.reason, body: cause.message },
    ]);
  }).catch((err: unknown) => {
    unlessOutage(err);
    // With no outcome, the scheduler fails the occurrence at its expiry, and tells the owner then.
    return markFailed(db, claim);
  });
  countOutcome(outcome);
}

async function markFailed(db: Database, claim: Claim): Promise<Abandoned | undefined> {
  const [run] = await sql<Abandoned>(db)`
    update run set status = 'failed', outcome = ${toJsonString(OutcomeSchema, outcome)},
      ready_at = null, finished_at = now()
    where id = any(${stillHeld([claim])})
    returning tenant, principal, interactive, conversation_id,
      (select title from conversation where id = run.conversation_id),
      (select task_id from conversation where id = run.conversation_id)`;
  return run;
}

import { assertDefined } from "#api/assert-defined";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import type { Database } from "#runtime/database/database";
import { attributedPrompt } from "./attribution.ts";
import { mayRead } from "./find-run.ts";
import { RunRow } from "./run-row.ts";

/**
 * The conversation's earlier prompts and answers, newest first. A model repeats what it is shown, so
 * it is shown only the runs that its caller may read.
 */
export async function findExchanges(db: Database, seed: Seed, limit: number) {
  const caller = assertDefined(seed.caller);
  const runs = await db.find(
    RunRow,
    { conversationId: seed.conversationId, status: RunStatus.SUCCEEDED },
    { orderBy: { createdAt: "desc" }, limit },
  );
  return runs
    .filter((run) => mayRead(caller, run))
    .map((run) => ({
      prompt: attributedPrompt(assertDefined(run.seed), seed),
      answer: run.outcome?.answer || undefined,
    }));
}

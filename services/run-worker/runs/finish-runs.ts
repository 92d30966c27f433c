import { toJson } from "@bufbuild/protobuf";
import { toWord } from "#api/enum-words";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import {
  type Outcome,
  OutcomeSchema,
  RunStatus,
  RunStatusSchema,
} from "#proto/errand/conversation/v1/conversation_service";
import type { Database } from "#runtime/database/database";
import { fragment, sql } from "#runtime/database/sql";
import type { Emit } from "#runtime/events/outbox";
import { type Claim, isSameClaim, stillHeld } from "../agent/claim.ts";
import { answerForChat } from "../notices/chat-answers.ts";
import { forwardNotices } from "../notices/forward-notices.ts";
import {
  noticeOfActingCutShort,
  noticesOfOutcome,
  raiseNotices,
} from "../notices/raise-notices.ts";
import { noticesOfSources } from "../notices/source-trouble.ts";
import { rememberItems } from "../tools/site/seen/seen-items.ts";
import type { Worker } from "../worker.ts";

export interface Ending extends Claim {
  seed: Seed;
  outcome: Outcome;
  /** Without a tool, it read no page that must be remembered. */
  usedTools: boolean;
}

/**
 * Ends runs in three steps, each safe to repeat. The outcome is stored first, so that a later
 * attempt delivers it and asks no model. The run is closed at consent before anyone can see the
 * answer, so that a prompt reply is never refused. Says for each whether its claim still held.
 */
export async function finishRuns(
  { db, commit, consent }: Worker,
  endings: Ending[],
): Promise<boolean[]> {
  const stored = await updateHeld(db, endings, fragment`outcome = given.outcome`);
  const unchanged = stored.filter(({ outcome }) => outcome.nothingNew && !outcome.usage?.steps);
  const cutShort = stored.filter(({ outcome }) => outcome.status !== RunStatus.SUCCEEDED);
  const { actedRunIds } = await consent.closeRuns({
    runIds: stored.map(({ id }) => id),
    unchangedRunIds: unchanged.map(({ id }) => id),
    cutShortRunIds: cutShort.map(({ id }) => id),
  });
  const ended = await commit(async (tx, emit) => {
    const held = await updateHeld(
      tx,
      stored,
      fragment`status = given.status, ready_at = null, finished_at = ${new Date()}`,
    );
    const ofSources = [];
    for (const { seed, outcome, usedTools } of held) {
      ofSources.push(...(await noticesOfSources(tx, seed, outcome)));
      if (usedTools && outcome.status === RunStatus.SUCCEEDED) await rememberItems(tx, seed);
    }
    emitOutcomes(
      emit,
      held.filter(({ seed }) => seed.task),
    );
    await raiseNotices(tx, emit, [
      ...ofSources,
      ...held.flatMap(({ id, seed, outcome }) =>
        actedRunIds.includes(id)
          ? noticeOfActingCutShort(seed, outcome)
          : noticesOfOutcome(seed, outcome),
      ),
    ]);
    await forwardNotices(tx, emit, held.flatMap(answerForChat));
    return held;
  });
  return endings.map((ending) => ended.includes(ending));
}

/** Even with the longest failures, so many fit one NATS message. */
const outcomesInEvent = 16;

/** Tells the scheduler how its occurrences' runs have ended. */
export function emitOutcomes(emit: Emit, endings: Pick<Ending, "id" | "outcome">[]): void {
  const runs = endings.map(({ id, outcome }) => ({
    runId: id,
    outcome: { ...outcome, answer: "", result: undefined, notes: [] },
  }));
  while (runs.length > 0) emit("outcomes", { runs: runs.splice(0, outcomesInEvent) });
}

/** Applies `changes`, in which `given` is a run's ending, to the runs whose claims still hold. Returns their endings. */
async function updateHeld(
  db: Database,
  endings: Ending[],
  changes: ReturnType<typeof fragment>,
): Promise<Ending[]> {
  const given = endings.map(({ id, attempt, outcome }) => ({
    id,
    attempt,
    status: toWord(RunStatusSchema, outcome.status),
    outcome: toJson(OutcomeSchema, outcome),
  }));
  const held = await sql<Claim>(db)`
    update run set ${changes}
    from jsonb_to_recordset(${JSON.stringify(given)}) as given (id uuid, attempt int, status text, outcome jsonb)
    where run.id = any(${stillHeld(endings)}) and (run.id, run.attempt) = (given.id, given.attempt)
    returning run.id, run.attempt`;
  return endings.filter((ending) => held.some(isSameClaim(ending)));
}

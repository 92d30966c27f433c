import { toJson } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { ownerOf } from "#directory/directory";
import { type OpenedRun, type Seed, SeedSchema } from "#proto/errand/consent/v1/authority_service";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { stillHeld } from "../agent/claim.ts";
import { titleOf } from "../conversations/conversation-row.ts";
import { RunRow } from "../conversations/run-row.ts";
import type { Worker } from "../worker.ts";
import type { Claimed } from "./queue.ts";

/** What consent says of a run, and what its earlier attempts left. */
export type Opened = OpenedRun & { seed: Seed; earlier?: RunRow };

/**
 * Asks consent for claimed runs' seeds. Nothing in an event is believed, not even whose run it is.
 * A run that consent does not know, or closed before it ever ran here, is forgotten.
 */
export async function openRuns(
  { db, log, consent }: Worker,
  claims: Claimed[],
): Promise<(Opened | undefined)[]> {
  const again = claims.flatMap(({ id, attempt }) => (attempt > 1 ? id : []));
  const [rows, { runs }] = await Promise.all([
    again.length > 0 ? db.find(RunRow, again) : [],
    consent.openRuns({ runIds: claims.map(({ id }) => id) }),
  ]);
  const opened = claims.map(({ id }) => {
    const run = runs.find(({ seed }) => seed?.runId === id);
    const earlier = rows.find((row) => row.id === id);
    if (!run || (!earlier?.seed && run.closed?.reason === "RUN_CLOSED")) return undefined;
    return { ...run, seed: assertDefined(run.seed), earlier };
  });

  const unseeded: Seeded[] = [];
  for (const [index, claim] of claims.entries()) {
    const run = opened[index];
    if (!run) {
      // A later attempt may have seen it to its end meanwhile.
      if (await db.nativeDelete(RunRow, { id: claim.id, attempt: claim.attempt }))
        log.warn({ runId: claim.id }, "dropped a run that consent would not open");
    } else if (!run.earlier?.seed) unseeded.push({ ...claim, seed: run.seed });
  }
  if (unseeded.length > 0) await storeSeeds(db, unseeded);
  return opened;
}

type Seeded = Claimed & { seed: Seed };

async function storeSeeds(db: Database, runs: Seeded[]): Promise<void> {
  const given = runs.map(({ id, createdAt, seed }) => ({
    id,
    ...ownerOf(assertDefined(seed.caller)),
    conversation: seed.conversationId,
    title: titleOf(seed),
    task: seed.task?.id,
    at: createdAt,
    seed: toJson(SeedSchema, seed),
  }));
  await sql(db)`
    with given as (
      select * from jsonb_to_recordset(${JSON.stringify(given)}) as given (id uuid, tenant text,
        principal text, conversation uuid, title text, task uuid, at timestamptz, seed jsonb)),
    begun as (
      insert into conversation (id, tenant, principal, title, task_id, created_at)
      select conversation, tenant, principal, title, task, at from given order by conversation
      on conflict (id) do nothing)
    update run set (tenant, principal, conversation_id, seed) = (
      select tenant, principal, conversation, seed from given where id = run.id limit 1)
    where id = any(${stillHeld(runs)})`;
}

import { present } from "#api/present";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { fingerprint, type Memory } from "./sift.ts";

const memoryDays = 30;
const forgetBatch = 5000;

/** The identity under which a task remembers the one read that its last run consisted of. */
export const routineId = "routine";

/** What a reading tool's memo tells of the page that it gave the model. */
export interface SeenMemo {
  /** Remembered if the run succeeds. */
  seen: Memory;
  /** From `routineOf`, for a read of the site. */
  routine?: string;
}

/** Tells one read under one instruction from any other. */
export function routineOf(seed: Seed, pageId: string): string {
  return fingerprint(`${pageId} ${seed.prompt}`);
}

export async function recall(db: Database, taskId: string, ids: string[]): Promise<Memory> {
  const rows = await sql<{ id: string; text: string }>(db)`
    select id, text from seen_item
    where task_id = ${taskId} and id = any(${ids})
      and seen_at > now() - make_interval(days => ${memoryDays})`;
  return Object.fromEntries(rows.map(({ id, text }) => [id, text]));
}

/** Called in the transaction that ends a successful run. */
export async function rememberItems(tx: Database, seed: Seed): Promise<void> {
  if (!seed.task || !seed.browserProfileId) return;
  const calls = await sql<Partial<SeenMemo>>(tx)`
    select content->'memo'->'seen' as seen, content->'memo'->>'routine' as routine from step
    where run_id = ${seed.runId} and content->>'kind' = 'tool' and content->>'toolName' <> 'nothing_new'
    order by number`;
  const memory: Memory = Object.assign({}, ...calls.map(({ seen }) => seen));
  if (Object.keys(memory).length === 0) return;
  memory[routineId] = (calls.length === 1 && calls[0]?.routine) || "";
  const { tenant, principal } = present(seed.caller);
  await sql(tx)`
    insert into seen_item (task_id, id, tenant, principal, text)
    select ${seed.task.id}, key, ${tenant}, ${principal}, value
    from json_each_text(${JSON.stringify(memory)})
    on conflict (task_id, id) do update set text = excluded.text, seen_at = now()`;
}

/** Returns how long to rest. */
export async function forgetOldItems(db: Database): Promise<number> {
  const forgotten = await sql(db)`
    delete from seen_item where ctid = any(array(
      select ctid from seen_item where seen_at < now() - make_interval(days => ${memoryDays})
      order by seen_at limit ${forgetBatch} for update skip locked))
    returning 1`;
  return forgotten.length === forgetBatch ? 0 : 3_600_000;
}

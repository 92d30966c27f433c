import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import type { Emit } from "#runtime/events/outbox";

/** Their runs' rows stay, without their text, so that no run can be opened a second time. */
export async function deleteConversations(tx: Database, emit: Emit, ids: string[]): Promise<void> {
  await sql(tx)`delete from conversation where id = any(${ids})`;
  await sql(tx)`
    update run set seed = seed - 'prompt', closed_at = coalesce(closed_at, now()), cancelled = false
    where conversation_id = any(${ids})`;
  emit("deletions", { ids });
}

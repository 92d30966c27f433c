import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import type { Caller } from "#proto/errand/common/v1/caller";
import type { Database } from "#runtime/database/database";
import { lock, shareLock } from "#runtime/database/locks";
import { sql } from "#runtime/database/sql";
import type { Commit } from "#runtime/events/outbox";
import { RunRow } from "./run-row.ts";
import { closeRuns } from "./run-state.ts";

/** Cancels a revoked token's runs. Its lock waits for admissions that are under way. */
export function retireToken(commit: Commit, owner: Owner, tokenId: string): Promise<void> {
  return commit(async (tx, emit) => {
    await lock(tx, tokenId);
    await sql(tx)`
      insert into retired_token (id, tenant, principal) values (${tokenId}, ${owner.tenant}, ${owner.principal})
      on conflict do nothing`;
    const open = await tx.find(RunRow, { ...ownerOf(owner), tokenId, closedAt: null });
    await closeRuns(
      tx,
      open.map(({ id }) => id),
      "cancelled",
    );
    if (open.length > 0)
      emit("admissions", { runs: open.map(({ id }) => ({ id, ...ownerOf(owner) })) });
  });
}

/** Refuses a message whose token was revoked after the gateway had let it in. A revocation then waits for this admission. */
export async function checkTokenLive(tx: Database, { tokenId }: Caller): Promise<void> {
  await shareLock(tx, tokenId);
  const retired = await sql(tx)`select from retired_token where id = ${tokenId}`;
  if (retired.length > 0) throw refusal("UNAUTHENTICATED", "This token has been revoked.");
}

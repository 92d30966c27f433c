import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import type { Database } from "./database.ts";
import { sql } from "./sql.ts";

/** Makes transactions that give the same name take turns. It is for what has no row to lock. */
export async function lock(tx: Database, name: string): Promise<void> {
  await sql(tx)`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`;
}

/** Takes each name's `lock`, in an order that rules out deadlock. */
export async function lockAll(tx: Database, names: string[]): Promise<void> {
  await sql(tx)`
    select pg_advisory_xact_lock(hashtextextended(name, 0))
    from unnest(${[...new Set(names)].sort()}::text[]) as name`;
}

/** Waits for a `lock` of that name, and makes one wait, but lets others that share it go on. */
export async function shareLock(tx: Database, name: string): Promise<void> {
  await sql(tx)`select pg_advisory_xact_lock_shared(hashtextextended(${name}, 0))`;
}

/** Makes requests with the same key take turns. Returns the filter that finds the key's first use. */
export async function lockKey(tx: Database, owner: Owner, idempotencyKey: string | undefined) {
  if (!idempotencyKey) return undefined;
  const filter = { ...ownerOf(owner), idempotencyKey };
  await lock(tx, JSON.stringify(filter));
  return filter;
}

export function keyConflict(): Error {
  return refusal(
    "IDEMPOTENCY_CONFLICT",
    "This idempotency key was used with a different request, so nothing was done. Use a new key.",
  );
}

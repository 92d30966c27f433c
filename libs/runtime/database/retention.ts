import { dayMs } from "#api/time";
import type { Runtime } from "../service.ts";
import type { Database } from "./database.ts";
import { type Fragment, fragment, sql } from "./sql.ts";
import { trustedTime } from "./trusted-time.ts";

/** How long one kind of row is kept. */
export interface RetentionRule {
  days: number;
  /** Deletes at most `limit` rows from before `cutOff`, and returns how many it deleted. */
  deleteBatch(db: Database, cutOff: Date, limit: number): Promise<number>;
}

/** A delete holds its locks until it ends, so a backlog goes in small batches with pauses between. */
const batchSize = 500;
const betweenBatchesMs = 50;
const betweenSweepsMs = 3_600_000;

/**
 * Deletes what the rules no longer keep: when the service starts, and hourly after that. Ages count
 * up to the trusted time, so a clock that has leapt ahead erases nothing.
 */
export function startRetention({ db, loop }: Runtime, rules: RetentionRule[]): void {
  loop("deleting old rows", async () => {
    const now = (await trustedTime(db)).getTime();
    let hasMore = false;
    const errors: unknown[] = [];
    for (const { days, deleteBatch } of rules) {
      // A rule that fails must not keep those after it from their turn.
      const deleted = await deleteBatch(db, new Date(now - days * dayMs), batchSize).catch(
        (error: unknown) => void errors.push(error),
      );
      hasMore ||= deleted === batchSize;
    }
    if (errors.length > 0) throw errors[0];
    return hasMore ? betweenBatchesMs : betweenSweepsMs;
  });
}

/** The usual rule: a row of `table` that meets `only` goes once its `time` column is `days` old. */
export function keepRows(
  days: number,
  { table, time, only = fragment`true` }: { table: Fragment; time: Fragment; only?: Fragment },
): RetentionRule {
  return {
    days,
    async deleteBatch(db, cutOff, limit) {
      const deleted = await sql(db)`
        delete from ${table} where ctid = any(array(
          select ctid from ${table} where ${time} < ${cutOff} and (${only})
          order by ${time} limit ${limit} for update skip locked))
        returning 1`;
      return deleted.length;
    },
  };
}

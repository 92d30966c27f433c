import type { Database } from "../database/database.ts";
import { type Fragment, fragment, sql } from "../database/sql.ts";

/** Puts right the rows that were written while the clock was ahead of where it is now. Returns how many. */
export type Repair = (db: Database) => Promise<number>;

/** A row stamped later than this was written before the clock was set back. A smaller step is waited out. */
export const theFuture = fragment`(now() + interval '30 seconds')`;

/** Sets `change` on the rows of `table` that meet `where`. A row that is locked is left to the next pass. */
export function repairRows(table: Fragment, where: Fragment, change: Fragment): Repair {
  return async (db) => {
    const repaired = await sql(db)`
      update ${table} set ${change}
      where ctid = any(array(select ctid from ${table} where ${where} for no key update skip locked))
      returning 1`;
    return repaired.length;
  };
}

/** For a `time` that is never set more than `seconds` ahead, such as a lease's end: it is cut back to that. */
export function capWait(table: Fragment, time: Fragment, seconds: number): Repair {
  const longest = fragment`make_interval(secs => ${seconds})`;
  return repairRows(
    table,
    fragment`${time} > ${theFuture} + ${longest}`,
    fragment`${time} = now() + ${longest}`,
  );
}

/**
 * For the `time` at which something happened: those that are still to come become now, in their order.
 * Lists go by such times, and would show these rows as the newest until their day came.
 */
export function redate(table: Fragment, time: Fragment): Repair {
  return async (db) => {
    const repaired = await sql(db)`
      with misdated as (
        select ctid as address, ${time} as at from ${table}
        where ${time} > now() + interval '1 hour' for no key update skip locked),
      ranked as (select address, rank() over (order by at desc) from misdated)
      update ${table} set ${time} = now() - rank * interval '1 millisecond'
      from ranked where ctid = address returning 1`;
    return repaired.length;
  };
}

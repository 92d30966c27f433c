// Replicas' clocks may differ, so every reading here is the database's.
import { assertDefined } from "#api/assert-defined";
import type { Database } from "./database.ts";
import { type ClockState, judgeReading } from "./judge-reading.ts";
import { sqlMigration } from "./migration.ts";
import { fragment, sql } from "./sql.ts";

/** For every service. It starts from the day of the install, since the clock may be wrong right now. */
export const clockMigration = sqlMigration(
  "0300-clock",
  `create table clock (
     read_at timestamptz not null,
     trusted_at timestamptz not null,
     leap_ms float not null,
     leapt_to timestamptz not null,
     watched_ms float not null
   );
   insert into clock select at, at, 0, at, 0
   from (select coalesce(min(executed_at), now()) as at from migration) as install`,
);

/** The clock now, and what to make of it. Nothing is stored. */
export async function readClock(db: Database): Promise<ClockState> {
  const { now, state } = await load(db);
  return judgeReading(state, now, 0);
}

/** Reads the clock, and stores what that shows. `ranMs` is as in `judgeReading`. */
export function recordReading(db: Database, ranMs: number | undefined): Promise<ClockState> {
  return db.transactional(async (tx) => {
    // A reading that a crash loses is made up for by the next, so none has to wait for the disk.
    await sql(tx)`set local synchronous_commit = off`;
    const { now, state } = await load(tx, fragment`for update`);
    const next = judgeReading(state, now, ranMs);
    await sql(tx)`
      update clock set read_at = ${next.readAt}, trusted_at = ${next.trustedAt},
        leap_ms = ${next.leapMs}, leapt_to = ${next.leaptTo}, watched_ms = ${next.watchedMs}`;
    return next;
  });
}

async function load(db: Database, locking = fragment``) {
  const [row] = await sql<ClockState & { now: Date }>(db)`select *, now() from clock ${locking}`;
  const { now, ...state } = assertDefined(row);
  return { now, state };
}

/** The latest time that has surely come. */
export async function trustedTime(db: Database): Promise<Date> {
  const { readAt, trustedAt } = await readClock(db);
  return new Date(Math.min(readAt.getTime(), trustedAt.getTime()));
}

export async function databaseTime(db: Database): Promise<Date> {
  const [row] = await sql<{ now: Date }>(db)`select now()`;
  return assertDefined(row).now;
}

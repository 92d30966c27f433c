import { type Directory, type Owner, ownerKey, ownerOf } from "#directory/directory";
import { batched } from "#runtime/batched";
import type { Database } from "#runtime/database/database";
import { lockAll } from "#runtime/database/locks";
import { fragment, sql } from "#runtime/database/sql";
import type { Runtime } from "#runtime/service";
import { calendarDay } from "./calendar-day.ts";

/** What counts toward the two daily caps. */
export interface Spend {
  /** Of models with a price. */
  usd: number;
  /** Of remote models without one. */
  tokens: number;
}

export const noSpend: Spend = { usd: 0, tokens: 0 };

/** A call that is about to be made. */
export interface CallCost {
  /** The most that it can use. */
  most: Spend;
  caps: Spend;
  /** What the day had used when the call was sized to fit the caps. */
  spent: Spend;
}

/** A run's attempt. What it holds lapses with its lease, so a dead worker's calls hold nothing. */
interface Holder {
  id: string;
  attempt: number;
}

interface OwnersDay extends Owner {
  day: string;
}

type Hold = OwnersDay & Holder & CallCost;
type Use = OwnersDay & Partial<Holder> & Spend;

const callsAtOnce = 100;

/**
 * What each owner's model calls use, by the day in the owner's zone. It outlives deleted runs. One owner's
 * calls share a row and a lock, so they go in batches: one by one, they would fill the pool as they queued.
 */
export function createDailySpend({ db, directory }: Pick<Runtime, "db" | "directory">) {
  const dated = <Item extends Owner>(items: Item[]) => withToday(directory(), items);
  const read = batched(callsAtOnce, (owners: Owner[]) => readSpend(db, dated(owners)));
  const hold = batched(callsAtOnce, (holds: Omit<Hold, "day">[]) =>
    db.transactional((tx) => holdSpend(tx, dated(holds))),
  );
  const add = batched(callsAtOnce, (uses: Omit<Use, "day">[]) => addSpend(db, dated(uses)));

  return (caller: Owner) => {
    const owner = ownerOf(caller);
    return {
      today: async (): Promise<Spend> => (await read(owner)) ?? noSpend,

      /**
       * Sets the most that a call can use aside, if it fits under the caps beside the owner's other calls on
       * every run-worker. Runs that fall due together would otherwise each take what is left for themselves.
       */
      hold: async ({ id, attempt }: Holder, cost: CallCost): Promise<boolean> =>
        (await hold({ ...owner, id, attempt, ...cost })) === true,

      /** Adds what a call used, and in the same statement ends its hold, if it had one. */
      async add(used: Spend, holder?: Holder): Promise<void> {
        await add({ ...owner, ...used, id: holder?.id, attempt: holder?.attempt });
      },
    };
  };
}

/** Each owner once, as a table named `owner`. */
function ownersOf(items: OwnersDay[]) {
  const days = new Map(items.map((item) => [ownerKey(item), { ...ownerOf(item), day: item.day }]));
  return fragment`json_to_recordset(${JSON.stringify([...days.values()])})
    as owner (tenant text, principal text, day date)`;
}

function byOwner(rows: (Owner & Spend)[]): Map<string, Spend> {
  return new Map(rows.map((row) => [ownerKey(row), { usd: row.usd, tokens: row.tokens }]));
}

async function readSpend(db: Database, owners: OwnersDay[]): Promise<(Spend | undefined)[]> {
  const spent = byOwner(
    await sql<Owner & Spend>(db)`
      select tenant, principal, usd, tokens
      from ${ownersOf(owners)} join daily_spend using (tenant, principal, day)`,
  );
  return owners.map((owner) => spent.get(ownerKey(owner)));
}

async function holdSpend(tx: Database, holds: Hold[]): Promise<boolean[]> {
  await lockAll(
    tx,
    holds.map(({ tenant, principal }) => `spend ${tenant}/${principal}`),
  );
  // One statement, so that a call that ends meanwhile is seen either as held or as spent.
  const taken = byOwner(
    await sql<Owner & Spend>(tx)`
      with owner as (select * from ${ownersOf(holds)})
      select tenant, principal, sum(usd) as usd, sum(tokens) as tokens from (
        select tenant, principal, usd, tokens from owner join daily_spend using (tenant, principal, day)
        union all
        select tenant, principal, usd, tokens from owner join spend_hold as hold using (tenant, principal)
        where run_id <> all(${holds.map(({ id }) => id)}::uuid[])
          and (select attempt = hold.attempt and status = 'running' and ready_at > now()
               from run where id = hold.run_id)) as taken
      group by tenant, principal`,
  );
  const granted = holds.filter((hold) => {
    const before = taken.get(ownerKey(hold)) ?? noSpend;
    if (!fits(hold, before)) return false;
    const { usd, tokens } = hold.most;
    taken.set(ownerKey(hold), { usd: before.usd + usd, tokens: before.tokens + tokens });
    return true;
  });
  const rows = granted.map(({ id, attempt, tenant, principal, most }) => ({
    id,
    attempt,
    tenant,
    principal,
    ...most,
  }));
  await sql(tx)`
    insert into spend_hold (run_id, attempt, tenant, principal, usd, tokens)
    select * from json_to_recordset(${JSON.stringify(rows)})
      as given (id uuid, attempt int, tenant text, principal text, usd float, tokens float)
    order by id
    on conflict (run_id) do update
      set (attempt, usd, tokens) = (excluded.attempt, excluded.usd, excluded.tokens)`;
  return holds.map((hold) => granted.includes(hold));
}

/** A call that was sized for exactly what is left fits, whatever the rounding. */
function fits({ most, caps, spent }: CallCost, taken: Spend): boolean {
  return (["usd", "tokens"] as const).every(
    (unit) =>
      most[unit] === 0 || taken[unit] <= spent[unit] || taken[unit] + most[unit] <= caps[unit],
  );
}

/** If a batch commits and its answer is lost, it is counted again. That errs toward keeping the cap. */
async function addSpend(db: Database, uses: Use[]): Promise<void> {
  await sql(db)`
    with given as (
      select * from json_to_recordset(${JSON.stringify(uses)})
        as given (id uuid, attempt int, tenant text, principal text, day date, usd float, tokens float)),
    released as (
      delete from spend_hold where (run_id, attempt) in (select id, attempt from given))
    insert into daily_spend (tenant, principal, day, usd, tokens)
    select tenant, principal, day, sum(usd), sum(tokens) from given
    group by tenant, principal, day order by tenant, principal, day
    on conflict (tenant, principal, day) do update
      set usd = daily_spend.usd + excluded.usd, tokens = daily_spend.tokens + excluded.tokens`;
}

/** What was spent while the clock was ahead counts toward today, and not toward the day that it showed. */
export function moveFutureSpend({
  db,
  directory,
}: Pick<Runtime, "db" | "directory">): Promise<number> {
  return db.transactional(async (tx) => {
    // No zone is two days ahead of another.
    const uses = await sql<Owner & Spend>(tx)`
      delete from daily_spend where day > current_date + 2 returning tenant, principal, usd, tokens`;
    await addSpend(tx, withToday(directory(), uses));
    return uses.length;
  });
}

function withToday<Item extends Owner>(directory: Directory, items: Item[]): (Item & OwnersDay)[] {
  const now = Date.now();
  return items.map((item) => ({
    ...item,
    day: calendarDay(now, directory.find(item)?.timeZone).date,
  }));
}

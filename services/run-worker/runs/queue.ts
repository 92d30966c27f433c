import { toJsonString } from "@bufbuild/protobuf";
import type { Owner } from "#directory/directory";
import { FailureSchema } from "#proto/errand/common/v1/failure";
import type { RunRef } from "#proto/errand/event/v1/event";
import type { Database } from "#runtime/database/database";
import { isUuid } from "#runtime/database/id-or-name";
import { type Fragment, fragment, sql } from "#runtime/database/sql";
import { type Claim, stillHeld } from "../agent/claim.ts";
import type { Wait } from "../agent/wait.ts";
import type { RunCount } from "./line.ts";

export interface Claimed extends Claim, Owner {
  interactive: boolean;
  createdAt: Date;
}

/** So many of an owner's runs of one kind may be ready for a slot. */
export interface ReadyRuns extends RunCount {
  interactive: boolean;
}

const countByOwner = (runs: Fragment) => fragment`
  select interactive, tenant, principal, count(*)::int from ${runs}
  group by interactive, tenant, principal order by min(created_at)`;

/** Queues new runs behind their owner's others, and wakes those that are known. For an ended run, an event changes nothing. */
export function enqueue(db: Database, refs: RunRef[], interactive: boolean): Promise<ReadyRuns[]> {
  const runs = [
    ...new Map(
      refs.filter(({ id }) => isUuid(id)).map((run) => [run.id.toLowerCase(), run]),
    ).values(),
  ];
  return sql<ReadyRuns>(db)`
    with event as (
      select * from unnest(
        ${runs.map(({ id }) => id)}::uuid[],
        ${runs.map(({ tenant }) => tenant)}::text[],
        ${runs.map(({ principal }) => principal)}::text[]) as event (id, tenant, principal)),
    line as materialized (
      select tenant, principal, coalesce((
        select max(turn) from run
        where interactive = ${interactive} and tenant = owner.tenant and principal = owner.principal
          and ready_at is not null), 0) as last_turn
      from (select distinct tenant, principal from event) as owner),
    queued as (
      insert into run (id, tenant, principal, interactive, turn)
      select id, tenant, principal, ${interactive},
        last_turn + row_number() over (partition by tenant, principal)
      from event join line using (tenant, principal) order by id
      on conflict (id) do update
        set woken = true, ready_at = case when run.status = 'running' then run.ready_at else now() end
        where run.ready_at is not null
      returning interactive, tenant, principal, created_at)
    ${countByOwner(fragment`queued`)}`;
}

/** Wakes the runs that wait for a sign-in to this site, or are just about to. */
export function wakeForSignIn(db: Database, siteId: string): Promise<ReadyRuns[]> {
  return sql<ReadyRuns>(db)`
    with woken as (
      update run set woken = true, ready_at = case when status = 'running' then ready_at else now() end
      where id = any(array(
        select id from run
        where attempt > 0 and ready_at is not null and seed->'browserProfileIds' @> to_jsonb(${siteId}::text)
        order by id for no key update))
      returning interactive, tenant, principal, created_at)
    ${countByOwner(fragment`woken`)}`;
}

/** Counts the runs that are ready: queued, due to look at their wait again, or left by a dead worker. */
export function countReady(db: Database): Promise<ReadyRuns[]> {
  return sql<ReadyRuns>(db)`${countByOwner(fragment`run where ready_at <= now()`)}`;
}

/** Leases up to so many of each owner's ready runs, the earliest first, and none of `except`. */
export function claimRuns(
  db: Database,
  wanted: ReadyRuns[],
  except: Claim[],
  leaseSeconds: number,
): Promise<Claimed[]> {
  return sql<Claimed>(db)`
    update run set status = 'running', attempt = attempt + 1, woken = false,
      ready_at = now() + make_interval(secs => ${leaseSeconds})
    where id = any(array(
      select ready.id
      from unnest(
        ${wanted.map(({ interactive }) => interactive)}::boolean[],
        ${wanted.map(({ tenant }) => tenant)}::text[],
        ${wanted.map(({ principal }) => principal)}::text[],
        ${wanted.map(({ count }) => count)}::int[]) as wanted (interactive, tenant, principal, count),
      lateral (
        select id from run
        where interactive = wanted.interactive and tenant = wanted.tenant and principal = wanted.principal
          and ready_at <= now() and (status <> 'running' or id <> all(${except.map(({ id }) => id)}::uuid[]))
        order by turn limit wanted.count for update skip locked) as ready))
    returning id, attempt, tenant, principal, interactive, created_at`;
}

/** Extends the leases that are still held, and returns those. */
export function renewClaims(db: Database, claims: Claim[], leaseSeconds: number) {
  return sql<Claim & { woken: boolean }>(db)`
    update run set ready_at = now() + make_interval(secs => ${leaseSeconds})
    where id = any(${stillHeld(claims)})
    returning id, attempt, woken`;
}

/**
 * Gives up the worker's slot. The run is claimed again after `seconds`, or when an event wakes it.
 * Says whether it is ready at once.
 */
export async function putBack(
  db: Database,
  { id, attempt }: Claim,
  seconds: number,
  wait?: Wait,
): Promise<boolean> {
  // The owner can do nothing about an outage of Errand or its network, so that run is shown as queued.
  // The cause is kept all the same, to explain the run's expiry.
  const status = wait && wait.cause.reason !== "SERVICE_UNAVAILABLE" ? "waiting" : "queued";
  const [run] = await sql<{ isReady: boolean }>(db)`
    update run set status = ${status}, wait = ${wait && toJsonString(FailureSchema, wait.cause)},
      ready_at = now() + make_interval(secs => case when woken then 0 else ${seconds}::float end)
    where id = ${id} and attempt = ${attempt} and status = 'running'
    returning ready_at <= now() as is_ready`;
  return run?.isReady ?? false;
}

/** Returns how many faults the run has met, or 0 if the claim no longer holds. */
export async function countFault(db: Database, claim: Claim): Promise<number> {
  const [run] = await sql<{ faults: number }>(db)`
    update run set faults = faults + 1 where id = any(${stillHeld([claim])}) returning faults`;
  return run?.faults ?? 0;
}

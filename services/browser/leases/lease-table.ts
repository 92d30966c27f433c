import { raw } from "@mikro-orm/core";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { LeaseRow, LeaseWaitRow } from "./lease-rows.ts";

/** Replicas' clocks may differ, so leases go by the database's. */
const now = () => raw("now()");

/** How long a lease outlasts a replica that has died. */
export const leaseSeconds = 10;

/** A waiter that has not asked for this long is passed over. It has its old place when it comes back. */
export const presenceSeconds = 10;

/** One holder's wish for a site. */
export interface Bid {
  /** The id that the lease will have. */
  id: string;
  profileId: string;
  replica: string;
  run?: { runId: string; attempt: number; isScheduled?: boolean };
}

/** A run has one place in each site's line, across all its attempts. */
const holderOf = ({ run, id }: Bid) => run?.runId ?? id;

/** Takes a place in line, or shows that its holder still waits. False if the site has gone. */
export async function standInLine(db: Database, bid: Bid): Promise<boolean> {
  const rows = await sql(db)`
    insert into lease_wait (holder, profile_id, tenant, principal, replica, run_id, present_until)
    select ${holderOf(bid)}, id, tenant, principal, ${bid.replica}, ${bid.run?.runId},
      now() + make_interval(secs => ${presenceSeconds})
    from profile where id = ${bid.profileId} for key share
    on conflict (holder, profile_id) do update
      set replica = excluded.replica, present_until = excluded.present_until
    returning holder`;
  return rows.length > 0;
}

/** Lets the others go ahead at once. */
export async function stepAside(db: Database, bid: Bid): Promise<void> {
  await db.nativeUpdate(
    LeaseWaitRow,
    { holder: holderOf(bid), profileId: bid.profileId },
    { presentUntil: now() },
  );
}

/**
 * Takes the lease if it is free and nobody earlier waits for it. A later attempt of the run that holds
 * it goes ahead of them all.
 */
export async function takeTurn(db: Database, bid: Bid): Promise<boolean> {
  const { id, profileId, run } = bid;
  const rows = await sql(db)`
    with me as (select * from lease_wait where holder = ${holderOf(bid)} and profile_id = ${profileId}),
    live as (select * from lease where expires_at > now()),
    ahead as (
      select other.* from lease_wait other, me
      where other.ticket < me.ticket and other.present_until > now()),
    taken as (
      insert into lease (profile_id, id, tenant, principal, replica, run_id, attempt, expires_at)
      select profile_id, ${id}, tenant, principal, replica, ${run?.runId}, ${run?.attempt ?? 0},
        now() + make_interval(secs => ${leaseSeconds})
      from me
      where exists (select from live where run_id = me.holder and profile_id = me.profile_id)
        or not exists (select from ahead where profile_id = ${profileId})
      on conflict (profile_id) do update
        set (id, replica, run_id, attempt, expires_at) =
          (excluded.id, excluded.replica, excluded.run_id, excluded.attempt, excluded.expires_at)
        where lease.expires_at <= now()
          or (lease.run_id = excluded.run_id and lease.attempt < excluded.attempt)
      returning id)
    delete from lease_wait
    where holder = ${holderOf(bid)} and profile_id = ${profileId} and exists (select from taken)
    returning holder`;
  return rows.length > 0;
}

/** Extends those of these leases that still hold their site, and gives each site's generation. */
export async function renewLeases(db: Database, ids: string[]): Promise<Map<string, number>> {
  const rows = await sql<{ id: string; generation: number }>(db)`
    update lease set expires_at = now() + make_interval(secs => ${leaseSeconds})
    from profile where profile.id = profile_id and lease.id = any(${ids})
    returning lease.id, generation`;
  return new Map(rows.map(({ id, generation }) => [id, generation]));
}

/** The generation of the site that a lease holds, if it holds one. */
export async function generationHeld(db: Database, id: string): Promise<number | undefined> {
  const [row] = await sql<{ generation: number }>(db)`
    select generation from lease join profile on profile.id = profile_id where lease.id = ${id}`;
  return row?.generation;
}

/** The replica at which a run holds a site, if it does. */
export async function replicaOfRun(
  db: Database,
  runId: string,
  profileId: string,
): Promise<string | undefined> {
  return (await db.findOne(LeaseRow, { runId, profileId, expiresAt: { $gt: now() } }))?.replica;
}

/** Whether the owner holds a site, or waits for it. One statement, since a waiter turns into a holder. */
export async function ownerIsAt(db: Database, profileId: string): Promise<boolean> {
  const rows = await sql(db)`
    select from lease where profile_id = ${profileId} and run_id is null and expires_at > now()
    union all
    select from lease_wait where profile_id = ${profileId} and run_id is null and present_until > now()`;
  return rows.length > 0;
}

/** Also forgets waiters that left long ago. */
export async function deleteLease(db: Database, id: string): Promise<void> {
  await db.nativeDelete(LeaseRow, { id });
  await db.nativeDelete(LeaseWaitRow, {
    presentUntil: { $lt: raw<Date, Date>("now() - interval '1 hour'") },
  });
}

/** Frees what an earlier process at this address left behind. */
export async function clearReplica(db: Database, replica: string): Promise<void> {
  await db.nativeUpdate(LeaseWaitRow, { replica }, { presentUntil: now() });
  await db.nativeDelete(LeaseRow, { replica });
}

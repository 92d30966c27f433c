import { fragment } from "#runtime/database/sql";

/** One attempt at a run. Every write names both, so an attempt that has lost its lease changes nothing. */
export interface Claim {
  id: string;
  attempt: number;
}

/** Thrown by a write whose attempt has been taken over. */
export class ClaimLost extends Error {}

/** Locks the runs of those claims that are still held, and gives their ids. The one order rules out deadlock. */
export function stillHeld(claims: Claim[]) {
  const ids = claims.map(({ id }) => id);
  return fragment`array(
    select id from run
    where id = any(${ids}::uuid[]) and status = 'running' and (id, attempt) in (
      select * from unnest(${ids}::uuid[], ${claims.map(({ attempt }) => attempt)}::int[]))
    order by id for no key update)`;
}

export const isSameClaim = (one: Claim) => (other: Claim) =>
  one.id === other.id && one.attempt === other.attempt;

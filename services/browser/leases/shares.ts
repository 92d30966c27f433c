// Shares a replica's leases among those who want them. Each tenant's Chromium starts with its first
// lease and makes way after its last, so this shares the Chromiums too.

/** Whoever holds a lease or waits for one. */
export interface Taker {
  /** An owner's schedules are one party, and the owner in person is another. */
  party: string;
}

export interface Waiter extends Taker {
  /** When it first asked. */
  since: number;
  /** When its party last gave a lease back. */
  servedAt?: number;
}

/**
 * A party that has just been served goes on with its queue, since its Chromium is warm, but not ahead
 * of one that has waited this long.
 */
const patienceMs = 20_000;

/** A party that holds no lease borrows one beyond the limit after waiting this long. */
const borrowAfterMs = 10_000;

export function partyOf(owner: { tenant: string; principal: string }, isScheduled = false): string {
  return JSON.stringify([owner.tenant, owner.principal, isScheduled]);
}

/**
 * The waiters that there is room for now. The party that holds the fewest leases goes first. A lease
 * cannot be taken back and may last minutes, so the last quarter is kept for parties that hold none.
 * When that is gone too, they borrow up to half as many again. No more parties than `maxLeases` ever
 * hold one, since each may need a Chromium.
 */
export function admit<One extends Waiter>(
  waiters: One[],
  holders: Taker[],
  maxLeases: number,
  now: number,
) {
  const held = new Map<string, number>();
  const heldBy = ({ party }: Taker) => held.get(party) ?? 0;
  for (const holder of holders) held.set(holder.party, heldBy(holder) + 1);
  const placeOf = ({ since, servedAt = 0 }: Waiter) => Math.max(since, servedAt - patienceMs);
  const line = waiters.toSorted((a, b) => placeOf(a) - placeOf(b) || a.since - b.since);
  const kept = Math.floor(maxLeases / 4);
  const admitted: One[] = [];
  for (let free = maxLeases - holders.length; free > 0; free--) {
    const fewest = Math.min(...line.map(heldBy));
    const next = line.find((waiter) => heldBy(waiter) === fewest);
    if (!next || (fewest > 0 && free <= kept)) break;
    line.splice(line.indexOf(next), 1);
    held.set(next.party, fewest + 1);
    admitted.push(next);
  }
  for (const waiter of line) {
    if (held.size >= maxLeases || holders.length + admitted.length + 1 > maxLeases * 1.5) break;
    if (heldBy(waiter) > 0 || now - Math.max(waiter.since, waiter.servedAt ?? 0) < borrowAfterMs)
      continue;
    held.set(waiter.party, 1);
    admitted.push(waiter);
  }
  return admitted;
}

import QuickLRU from "quick-lru";
import type { SiteRow } from "../sites/site-row.ts";
import type { Bid } from "./lease-table.ts";
import { admit, partyOf, type Taker, type Waiter } from "./shares.ts";

const remembered = { maxSize: 10_000, maxAge: 600_000 };

export interface Place extends Waiter {
  site: SiteRow;
  isScheduled: boolean;
  /** At its last try the site was another's, so it needs no room yet and holds up nobody. */
  isBehindAnother: boolean;
}

/** Those who wait for room on this replica. The lease table has the line for each site. */
export class Line {
  private readonly places = new Set<Place>();
  /** A run that gives its worker's slot back keeps its place for when it asks again. */
  private readonly firstAskedAt = new QuickLRU<string, number>(remembered);
  private readonly servedAt = new QuickLRU<string, number>(remembered);

  constructor(private readonly maxLeases: number) {}

  join(site: SiteRow, { id, run }: Bid): Place {
    const key = `${run?.runId ?? id} ${site.id}`;
    const since = this.firstAskedAt.get(key) ?? performance.now();
    this.firstAskedAt.set(key, since);
    const isScheduled = !!run?.isScheduled;
    const party = partyOf(site, isScheduled);
    const place = { site, since, party, isScheduled, isBehindAnother: false };
    this.places.add(place);
    return place;
  }

  leave(place: Place): void {
    this.places.delete(place);
  }

  noteServed({ party }: Taker): void {
    this.servedAt.set(party, performance.now());
  }

  hasRoomFor(place: Place, holders: Taker[]): boolean {
    const places = [...this.places];
    // A site goes to its waiters in order, so an owner who waits for one needs those ahead to be served.
    const wantedInPerson = new Set(places.flatMap((one) => (one.isScheduled ? [] : one.site.id)));
    const waiters = places
      .filter((one) => one === place || !one.isBehindAnother)
      .map((one) => {
        const party = wantedInPerson.has(one.site.id) ? partyOf(one.site) : one.party;
        return { place: one, party, since: one.since, servedAt: this.servedAt.get(party) };
      });
    return admit(waiters, holders, this.maxLeases, performance.now()).some(
      (one) => one.place === place,
    );
  }
}

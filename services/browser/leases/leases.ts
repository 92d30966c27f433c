import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { Client } from "@connectrpc/connect";
import { hasReason, refusal } from "#api/refusal";
import type { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import type { Runtime } from "#runtime/service";
import { countLease } from "../metrics.ts";
import type { BrowserSettings } from "../settings.ts";
import { findSite } from "../sites/find-site.ts";
import type { SiteRow } from "../sites/site-row.ts";
import { Lease, type LeaseParts, leaseLost } from "./lease.ts";
import * as table from "./lease-table.ts";
import { Line, type Place } from "./line.ts";
import type { Taker } from "./shares.ts";

/** When the line stands still for this long, a run gives its worker's slot back, and asks again. */
const runWaitMs = 3000;
/** After this a run gives its slot back even if the line is moving, and an owner's command fails. */
const longestWaitMs = 45_000;
/** A release on this replica wakes the waiters. This is for releases on the others. */
const askAgainMs = 250;
/** A run that waits keeps its page and its site this long, so that a half-filled form survives a prompt answer. */
const keepPageMs = 120_000;
const upkeepMs = 2000;
const rememberMs = 600_000;

interface Holding extends Taker {
  lease: Lease;
  /** Ends the lease here by the time that another replica may take it, unless it is renewed. */
  lapse: NodeJS.Timeout;
  /** When a run's lease is given up, unless it is used first. */
  idleAt: number;
  /** Its attempt has let go, and its page waits for the next. */
  isKept?: boolean;
  releasing?: Promise<void>;
}

type Parts = LeaseParts & { consent: Client<typeof AuthorityService> };

/** The leases of this replica. The lease table allows one for each site, across all replicas. */
export class Leases {
  readonly replica: string;
  private readonly held = new Map<string, Holding>();
  /** The run and site of each recent lease, so that a late call can be told why its lease ended. */
  private readonly past = new Map<string, { runId?: string; siteId: string }>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly line: Line;
  private lastChange: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly runtime: Runtime,
    private readonly parts: Parts,
    private readonly settings: BrowserSettings,
  ) {
    this.replica = settings.ERRAND_REPLICA_ADDRESS;
    this.line = new Line(settings.ERRAND_MAX_LEASES);
  }

  static async start(runtime: Runtime, parts: Parts, settings: BrowserSettings): Promise<Leases> {
    const leases = new Leases(runtime, parts, settings);
    await table.clearReplica(runtime.db, leases.replica);
    runtime.onStop(() =>
      Promise.allSettled([...leases.held.keys()].map((id) => leases.release(id))),
    );
    runtime.loop("renewing leases", () => leases.oneAtATime(() => leases.renew()));
    runtime.loop("freeing leases", () => leases.freeAbandoned());
    return leases;
  }

  /**
   * Waits its turn, for a bounded time. A later attempt of a run takes the lease over from an earlier
   * one. The lease has the site as it is after the wait.
   */
  async acquire(site: SiteRow, run?: table.Bid["run"], signal?: AbortSignal): Promise<Lease> {
    const bid = { id: randomUUID(), profileId: site.id, replica: this.replica, run };
    const place = this.line.join(site, bid);
    const lease = await this.awaitTurn(place, bid, signal).finally(() => this.line.leave(place));
    if (lease) return lease;
    if (!run || signal?.aborted) await table.stepAside(this.runtime.db, bid);
    throw refusal(
      "PROFILE_BUSY",
      place.isBehindAnother
        ? `${site.name} is in use by a run or a sign-in. Try again in a moment.`
        : "As many sites are in use as ERRAND_MAX_LEASES allows. Try again in a moment.",
    );
  }

  private async awaitTurn(place: Place, bid: table.Bid, signal?: AbortSignal) {
    const { db } = this.runtime;
    const [{ site }, { run }] = [place, bid];
    const since = performance.now();
    let movedAt = since;
    const mayWait = () =>
      performance.now() < since + longestWaitMs &&
      (!run || performance.now() < movedAt + runWaitMs);
    let shownAt = -Infinity;
    do {
      if (performance.now() > shownAt + upkeepMs) {
        shownAt = performance.now();
        if (!(await table.standInLine(db, bid))) await findSite(db, site, site.id);
      }
      const lease = await this.oneAtATime(() => this.take(place, bid));
      if (lease) return lease;
      if ((await this.lineMoves(site)) || (run && this.isAtWork(run.runId)))
        movedAt = performance.now();
    } while (mayWait() && !signal?.aborted);
    return undefined;
  }

  /** An owner's own lease, for the length of `use`. `signal` gives up the wait for it. */
  async borrow<Result>(
    site: SiteRow,
    use: (lease: Lease) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const lease = await this.acquire(site, undefined, signal);
    try {
      return await use(lease);
    } finally {
      await this.release(lease.id);
    }
  }

  /** The lease, if it still holds its site and the site is of the same generation. */
  async find(id: string): Promise<Lease> {
    const generation = await table.generationHeld(this.runtime.db, id);
    const holding = this.held.get(id);
    if (!holding || holding.isKept || holding.releasing) throw leaseLost();
    if (generation !== holding.lease.site.generation) throw leaseLost();
    holding.idleAt = this.nextIdleAt();
    return holding.lease;
  }

  /** The run that holds a lease, or lately did. An owner's lease has none. */
  runOf(id: string): string | undefined {
    return this.held.get(id)?.lease.runId ?? this.past.get(id)?.runId;
  }

  /** The site of a lease that is held here, or lately was. */
  siteOf(id: string): string | undefined {
    return this.held.get(id)?.lease.site.id ?? this.past.get(id)?.siteId;
  }

  /** Repeatable. `keepPage` holds a healthy page, and the site, for the run's next attempt. */
  async release(id: string, { keepPage = false } = {}): Promise<void> {
    const holding = this.held.get(id);
    if (!holding) return;
    const { lease } = holding;
    if (keepPage && lease.healthyTab && !holding.releasing) {
      if (!holding.isKept) holding.idleAt = performance.now() + keepPageMs;
      holding.isKept = true;
      return this.save(lease);
    }
    holding.releasing ??= this.save(lease).then(() => this.drop(id));
    return holding.releasing;
  }

  /** Rests until a lease is freed or it is time to ask again. Says whether this site's turn has come nearer. */
  private lineMoves({ id }: SiteRow): Promise<boolean> {
    const isHeld = [...this.held.values()].some(({ lease }) => lease.site.id === id);
    const signal = AbortSignal.timeout(askAgainMs);
    return once(this.events, "freed", { signal }).then(
      ([freedId]) => !isHeld || freedId === id,
      () => false,
    );
  }

  /** A run that is reading its other sites loses nothing by waiting, and may be the one to make room. */
  private isAtWork(runId: string): boolean {
    return [...this.held.values()].some(({ lease, isKept }) => lease.runId === runId && !isKept);
  }

  /** Keeps the count of leases true from the moment that it is read until the table has changed. */
  private oneAtATime<Result>(change: () => Promise<Result>): Promise<Result> {
    const result = this.lastChange.then(change);
    this.lastChange = result.catch(() => {});
    return result;
  }

  private async take(place: Place, bid: table.Bid): Promise<Lease | undefined> {
    const { db } = this.runtime;
    const holdings = [...this.held.values()];
    const earlier = holdings.find(({ lease }) => lease.site.id === bid.profileId);
    const hasRoom = !!earlier || this.line.hasRoomFor(place, holdings);
    place.isBehindAnother = hasRoom && !(await table.takeTurn(db, bid));
    if (!hasRoom || place.isBehindAnother) return undefined;
    this.line.leave(place);
    const site = await findSite(db, place.site, bid.profileId);
    const kept = earlier && this.handOver(earlier, site, bid);
    const lease = kept ?? new Lease(this.parts, bid.id, site, bid.run?.runId);
    const lapse = setTimeout(
      () => this.forget(bid.id)?.end(leaseLost()),
      table.leaseSeconds * 1000,
    );
    countLease({ holder: bid.run ? "run" : "owner" });
    this.held.set(bid.id, { lease, party: place.party, lapse, idleAt: this.nextIdleAt() });
    return lease;
  }

  /** Passes a kept lease on under the bid's id, if the bid is its own run's. Ends any other. */
  private handOver(earlier: Holding, site: SiteRow, bid: table.Bid): Lease | undefined {
    const { lease, isKept, releasing } = earlier;
    this.forget(lease.id);
    const isSame = lease.runId === bid.run?.runId && lease.site.generation === site.generation;
    if (!isKept || !isSame || releasing || lease.signal.aborted) return void lease.end(leaseLost());
    lease.id = bid.id;
    return lease;
  }

  /** Sites rotate their cookies, so a healthy lease's state is saved. The vault refuses a stale one. */
  private async save({ id, site, healthyTab }: Lease): Promise<void> {
    if (!healthyTab || site.public) return;
    const { db, log } = this.runtime;
    try {
      await this.parts.vault.save(db, site, id, await healthyTab.state());
    } catch (err) {
      log.warn({ err, profileId: site.id }, "kept a site's earlier state");
    }
  }

  private async drop(id: string): Promise<void> {
    const lease = this.forget(id);
    lease?.end(leaseLost());
    await table.deleteLease(this.runtime.db, id);
    this.events.emit("freed", lease?.site.id);
  }

  private forget(id: string): Lease | undefined {
    const holding = this.held.get(id);
    if (!holding) return undefined;
    clearTimeout(holding.lapse);
    this.held.delete(id);
    this.line.noteServed(holding);
    this.past.set(id, { runId: holding.lease.runId, siteId: holding.lease.site.id });
    setTimeout(() => this.past.delete(id), rememberMs).unref();
    return holding.lease;
  }

  private nextIdleAt(): number {
    return performance.now() + this.settings.ERRAND_LEASE_IDLE_SECONDS * 1000;
  }

  /** Also ends the leases whose site has been taken over, signed in anew, revoked or removed. */
  private async renew(): Promise<number> {
    if (this.held.size === 0) return upkeepMs;
    const generations = await table.renewLeases(this.runtime.db, [...this.held.keys()]);
    for (const [id, { lease, lapse }] of this.held) {
      if (generations.get(id) === lease.site.generation) lapse.refresh();
      else await this.drop(id);
    }
    return upkeepMs;
  }

  /** A run that has ended, or whose worker has vanished, will never release its lease. */
  private async freeAbandoned(): Promise<number> {
    await Promise.all(
      [...this.held].map(async ([id, { lease, idleAt }]) => {
        if (!lease.runId) return;
        if (idleAt < performance.now() || (await this.isClosed(lease.runId)))
          await this.release(id);
      }),
    );
    return upkeepMs;
  }

  private isClosed(runId: string): Promise<boolean> {
    return this.parts.consent.checkRun({ runId }, { timeoutMs: upkeepMs }).then(
      () => false,
      (error) => !hasReason(error, "SERVICE_UNAVAILABLE", "INTERNAL"),
    );
  }
}

import { type Owner, ownerKey, ownerOf } from "#directory/directory";

/** So many of an owner's runs. */
export interface RunCount extends Owner {
  count: number;
}

/** When no slot has come free for this long, the runs at work are slow ones. */
const standstillMs = 5000;

/**
 * The owners whose runs are ready for one kind of slot, and whose turn it is.
 *
 * A free slot goes to the tenant that holds the fewest, and within it to the principal that does. Equals go
 * round in order. A turn lasts for a few runs, because a tenant's runs share a Chromium that is slow to start.
 *
 * A lone owner gets every slot, and a run at work is never stopped for another. So that the next owner need
 * not wait for those runs to end, they borrow a turn's worth of slots beyond the limit. Where several
 * owners share the slots, one who has none borrows a single slot, once the line stands still.
 */
export class Line {
  /** How many runs are thought to be ready, by tenant and principal. Both maps are in the order of their turns. */
  private readonly ready = new Map<string, Map<string, number>>();
  private readonly turnLength: number;
  private turn: { owner: Owner; runsLeft: number } | undefined;
  private movedAt = performance.now();

  constructor(private readonly slots: number) {
    this.turnLength = Math.ceil(slots / 8);
  }

  /** Adds to an owner's ready runs. An owner who was not waiting joins at the back. */
  add({ count, ...owner }: RunCount): void {
    this.set(owner, this.readyOf(owner) + count);
  }

  /** Replaces every count. Owners who still wait keep their places. */
  recount(counts: RunCount[]): void {
    const counted = new Set(counts.map(ownerKey));
    for (const [tenant, principals] of this.ready)
      for (const principal of principals.keys())
        if (!counted.has(ownerKey({ tenant, principal }))) this.remove({ tenant, principal });
    for (const { count, ...owner } of counts) this.set(owner, count);
  }

  remove(owner: Owner): void {
    this.set(owner, 0);
  }

  /** Takes the runs that may start now out of the line. `working` has the owner of each slot in use. */
  shareOut(working: Owner[]): RunCount[] {
    const held = new Tally(working);
    const granted = new Map<string, RunCount>();
    for (let owner = this.next(held); owner; owner = this.next(held)) {
      held.add(owner);
      this.set(owner, this.readyOf(owner) - 1);
      const count = (granted.get(ownerKey(owner))?.count ?? 0) + 1;
      granted.set(ownerKey(owner), { ...ownerOf(owner), count });
    }
    return [...granted.values()];
  }

  private next(held: Tally): Owner | undefined {
    if (held.total >= this.slots)
      return this.neediest(held, (owner) => this.mayBorrow(owner, held));
    this.movedAt = performance.now();
    if (!this.turn?.runsLeft || this.readyOf(this.turn.owner) === 0) {
      if (this.turn) this.sendToBack(this.turn.owner);
      const owner = this.neediest(held, () => true);
      this.turn = owner && { owner, runsLeft: this.turnLength };
    }
    if (this.turn) this.turn.runsLeft--;
    return this.turn?.owner;
  }

  /** Half as many slots again can be borrowed, and as many more by tenants that would otherwise have none. */
  private mayBorrow(owner: Owner, held: Tally): boolean {
    const { slots, turnLength } = this;
    const ofTenant = held.ofTenant(owner.tenant);
    if (held.total >= slots * (ofTenant === 0 ? 2 : 1.5)) return false;
    if (held.ofOwner(owner) >= turnLength) return false;
    const standsStill = performance.now() - this.movedAt > standstillMs;
    if (standsStill && held.ofOwner(owner) === 0 && held.ownerCount < slots) return true;
    const isOutdoneInTenant = held.mostOfOwnerIn(owner.tenant) > turnLength;
    return isOutdoneInTenant || held.mostOfTenant > ofTenant + turnLength;
  }

  private neediest(held: Tally, mayStart: (owner: Owner) => boolean): Owner | undefined {
    let best: { owner: Owner; ofTenant: number; ofOwner: number } | undefined;
    for (const [tenant, principals] of this.ready) {
      const ofTenant = held.ofTenant(tenant);
      if (best && ofTenant >= best.ofTenant) continue;
      for (const principal of principals.keys()) {
        const owner = { tenant, principal };
        if (!mayStart(owner)) continue;
        const ofOwner = held.ofOwner(owner);
        if (best?.owner.tenant !== tenant || ofOwner < best.ofOwner)
          best = { owner, ofTenant, ofOwner };
      }
    }
    return best?.owner;
  }

  private sendToBack(owner: Owner): void {
    const count = this.readyOf(owner);
    this.remove(owner);
    this.set(owner, count);
    const principals = this.ready.get(owner.tenant);
    if (principals && this.ready.delete(owner.tenant)) this.ready.set(owner.tenant, principals);
  }

  private readyOf({ tenant, principal }: Owner): number {
    return this.ready.get(tenant)?.get(principal) ?? 0;
  }

  private set({ tenant, principal }: Owner, count: number): void {
    const principals = this.ready.get(tenant) ?? new Map<string, number>();
    if (count > 0) principals.set(principal, count);
    else principals.delete(principal);
    if (principals.size > 0) this.ready.set(tenant, principals);
    else this.ready.delete(tenant);
  }
}

/** The slots in use, by tenant and by owner. */
class Tally {
  total = 0;
  mostOfTenant = 0;
  private readonly mostInTenants = new Map<string, number>();
  private readonly tenants = new Map<string, number>();
  private readonly owners = new Map<string, number>();

  constructor(working: Owner[]) {
    for (const owner of working) this.add(owner);
  }

  add(owner: Owner): void {
    this.total++;
    this.tenants.set(owner.tenant, this.ofTenant(owner.tenant) + 1);
    this.owners.set(ownerKey(owner), this.ofOwner(owner) + 1);
    this.mostOfTenant = Math.max(this.mostOfTenant, this.ofTenant(owner.tenant));
    const most = Math.max(this.mostOfOwnerIn(owner.tenant), this.ofOwner(owner));
    this.mostInTenants.set(owner.tenant, most);
  }

  get ownerCount(): number {
    return this.owners.size;
  }

  mostOfOwnerIn(tenant: string): number {
    return this.mostInTenants.get(tenant) ?? 0;
  }

  ofTenant(tenant: string): number {
    return this.tenants.get(tenant) ?? 0;
  }

  ofOwner(owner: Owner): number {
    return this.owners.get(ownerKey(owner)) ?? 0;
  }
}

import { EventEmitter, once } from "node:events";
import { assertDefined } from "#api/assert-defined";
import { ownerKey } from "#directory/directory";
import type { Seed } from "#proto/errand/consent/v1/authority_service";

/** The run that wants to call a model. */
interface Requester {
  seed: Seed;
  signal: AbortSignal;
  offTheClock(waiting: Promise<void>): Promise<void>;
}

/** A scheduled run then gives its slot back, which other owners' runs may need. */
const longestWaitMs = 3000;

/** A call that ends on another run-worker is not announced here. */
const askAgainMs = 500;

/** Sends a run back to the queue, to ask again. */
export class NoRoomUnderCap extends Error {}

/** Where this worker's model calls wait while their owner's other calls hold the rest of a daily cap. */
export class CapQueue {
  /** Messages that wait. Their owners' scheduled runs let them go first. */
  private readonly messages = new Set<{ owner: string }>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  /** Tries `hold` until it gives a call that fits. Call `release` once that call has ended. */
  async admit<Call>(
    { seed, signal, offTheClock }: Requester,
    hold: () => Promise<Call | undefined>,
  ): Promise<{ call: Call; release(): void }> {
    const owner = ownerKey(assertDefined(seed.caller));
    const message = { owner };
    const giveUpAt = seed.task ? performance.now() + longestWaitMs : Infinity;
    try {
      for (;;) {
        const mustYield = seed.task && [...this.messages].some((one) => one.owner === owner);
        const call = mustYield ? undefined : await hold();
        if (call) return { call, release: () => void this.changes.emit(owner) };
        if (!seed.task) this.messages.add(message);
        if (performance.now() >= giveUpAt) throw new NoRoomUnderCap();
        await offTheClock(this.nextChange(owner, signal));
      }
    } finally {
      if (this.messages.delete(message)) this.changes.emit(owner);
    }
  }

  private async nextChange(owner: string, signal: AbortSignal): Promise<void> {
    const changed = once(this.changes, owner, { signal });
    const timer = setTimeout(() => this.changes.emit(owner), askAgainMs);
    await changed.finally(() => clearTimeout(timer));
  }
}

import { EventEmitter, once } from "node:events";
import { present } from "#api/present";
import { ownerOf } from "#directory/directory";
import type { RunContext } from "../agent/run-context.ts";

interface Hold {
  owner: string;
  usd: number;
}

/**
 * The most that this worker's unanswered model calls may yet cost. Runs that fall due together
 * would otherwise each take what is left of their owner's daily cap for themselves.
 */
export class CallsUnderWay {
  private readonly holds = new Set<Hold>();
  private readonly ended = new EventEmitter().setMaxListeners(0);

  /**
   * Holds what `plan` says a call may cost, once that fits beside the owner's other calls, or there
   * are none. Release it after the call's real cost is on record.
   */
  async admit<Plan extends { mostUsd: number; leftUsd: number }>(
    { seed, signal, offTheClock }: RunContext,
    plan: () => Promise<Plan>,
  ): Promise<Plan & { release(): void }> {
    const owner = JSON.stringify(ownerOf(present(seed.caller)));
    const current = () => [...this.holds].filter((hold) => hold.owner === owner);
    for (;;) {
      // A call that ends during the planning may be missing from what that read.
      const before = current();
      const planned = await plan();
      const others = [...new Set([...before, ...current()])];
      const heldUsd = others.reduce((sum, { usd }) => sum + usd, 0);
      if (!planned.mostUsd || !heldUsd || heldUsd + planned.mostUsd <= planned.leftUsd) {
        const hold = { owner, usd: planned.mostUsd };
        this.holds.add(hold);
        return { ...planned, release: () => this.release(hold) };
      }
      if (others.every((hold) => this.holds.has(hold)))
        await offTheClock(once(this.ended, owner, { signal }));
    }
  }

  private release(hold: Hold): void {
    this.holds.delete(hold);
    this.ended.emit(hold.owner);
  }
}

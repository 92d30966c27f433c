import { ownerKey } from "#directory/directory";
import type { Worker } from "../worker.ts";
import { Line } from "./line.ts";
import { type Claimed, claimRuns, countReady, type ReadyRuns } from "./queue.ts";

/** An attempt that is under way here. */
export interface Held extends Claimed {
  controller: AbortController;
  /** It has its outcome, and needs no slot to store it. */
  isEnding: boolean;
  done: Promise<void>;
}

/** Events wake the pool. The sweep is for lapsed leases, retries and other replicas' events. */
const sweepMs = 1000;
/** While so many outcomes wait to be stored, no run starts, since its outcome would only join them. */
const mostEnding = 128;

/**
 * Shares free slots among the owners who wait. Counting their runs reads the whole queue, so that is done
 * once a sweep. In between, the counts follow what this replica queues and claims.
 */
export function createClaimer({ db, settings }: Worker) {
  const kinds = [true, false].map((interactive) => ({
    interactive,
    line: new Line(settings.ERRAND_RUN_SLOTS),
    ofKind: (run: { interactive: boolean }) => run.interactive === interactive,
  }));
  const expected: ReadyRuns[] = [];
  let sweepAt = 0;

  async function updateLines(): Promise<void> {
    if (performance.now() >= sweepAt) {
      expected.length = 0;
      const counts = await countReady(db);
      for (const { line, ofKind } of kinds) line.recount(counts.filter(ofKind));
      sweepAt = performance.now() + sweepMs;
    }
    const arrivals = expected.splice(0);
    for (const { line, ofKind } of kinds)
      for (const runs of arrivals.filter(ofKind)) line.add(runs);
  }

  async function claim(attempts: Set<Held>): Promise<{ claims: Claimed[]; restMs: number }> {
    await updateLines();
    const granted = kinds.flatMap(({ interactive, line, ofKind }) => {
      const held = [...attempts].filter(ofKind);
      const working = held.filter(({ isEnding }) => !isEnding);
      if (held.length - working.length >= mostEnding) return [];
      return line.shareOut(working).map((runs) => ({ ...runs, interactive, line, ofKind }));
    });
    const restMs = Math.max(0, sweepAt - performance.now());
    if (granted.length === 0) return { claims: [], restMs };

    // After a stall or an outage, the leases of this replica's own attempts may have lapsed. Those
    // attempts can go on, whereas a new one would repeat their model calls.
    const atWork = [...attempts].filter(({ controller }) => !controller.signal.aborted);
    const claims = await claimRuns(db, granted, atWork, settings.ERRAND_TAKEOVER_SECONDS);
    const drained = granted.filter(
      (runs) =>
        claims.filter((one) => runs.ofKind(one) && ownerKey(one) === ownerKey(runs)).length <
        runs.count,
    );
    for (const runs of drained) runs.line.remove(runs);
    return { claims, restMs: drained.length > 0 ? 0 : restMs };
  }

  return { claim, expect: (ready: ReadyRuns[]) => void expected.push(...ready) };
}

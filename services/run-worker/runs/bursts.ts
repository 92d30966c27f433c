/** An event with so many runs is a part of a burst, and more of it may follow within `gapMs`. */
const leastRuns = 100;
const gapMs = 100;
const claimEveryMs = 2000;

/**
 * Queueing a run costs a hundredth of running it, and tenants can take turns only among queued runs.
 * So while a burst comes in, scheduled runs are claimed only now and then.
 */
export function watchBursts(claim: () => void) {
  let underWay: NodeJS.Timeout | undefined;
  let claimedAt = 0;
  return {
    noteQueued(count: number): void {
      if (count < leastRuns) claim();
      else if (underWay) underWay.refresh();
      else {
        claimedAt = performance.now();
        underWay = setTimeout(() => {
          underWay = undefined;
          claim();
        }, gapMs);
      }
    },
    mayClaim(): boolean {
      if (underWay && performance.now() < claimedAt + claimEveryMs) return false;
      claimedAt = performance.now();
      return true;
    },
  };
}

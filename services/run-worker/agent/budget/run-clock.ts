import { type Limit, limitReached } from "./limits.ts";

interface Times {
  workMs: number;
  /** What earlier attempts used. */
  spentMs: number;
  /** In milliseconds since the epoch. */
  expiresAt: number;
}

/** Node fires a longer timer at once. An expiry is that far off once the clock has been set back. */
const longestTimerMs = 2 ** 31 - 1;

/** A run's two clocks during one attempt. `onEnd` is called with the refusal when one runs out. */
export class RunClock {
  private bankedMs: number;
  private since = performance.now();
  private waits = 0;
  private timer?: NodeJS.Timeout;
  private stopped = false;

  constructor(
    private readonly times: Times,
    private readonly onEnd: (reason: Error) => void,
  ) {
    this.bankedMs = times.spentMs;
    this.arm();
  }

  spentMs(): number {
    return this.bankedMs + (this.waits > 0 ? 0 : performance.now() - this.since);
  }

  leftMs(): number {
    return Math.min(this.workLeftMs(), this.times.expiresAt - Date.now());
  }

  /** The clock with only the time for an answer left: a quarter of the work time, up to a minute. */
  shortOf(): Limit | undefined {
    const reserveMs = Math.min(this.times.workMs / 4, 60_000);
    return this.workLeftMs() < reserveMs ? "WORK_TIME_LIMIT" : undefined;
  }

  /** Stops the work time, but not the expiry, until `waiting` settles. */
  async pauseFor<Result>(waiting: Promise<Result>): Promise<Result> {
    this.changeWaits(1);
    try {
      return await waiting;
    } finally {
      this.changeWaits(-1);
    }
  }

  stop(): void {
    this.stopped = true;
    this.changeWaits(1);
  }

  private workLeftMs(): number {
    return this.times.workMs - this.spentMs();
  }

  private changeWaits(by: number): void {
    this.bankedMs = this.spentMs();
    this.since = performance.now();
    this.waits += by;
    this.arm();
  }

  private arm(): void {
    clearTimeout(this.timer);
    if (this.stopped) return;
    const toExpiry = this.times.expiresAt - Date.now();
    const toWorkEnd = this.waits > 0 ? Number.POSITIVE_INFINITY : this.workLeftMs();
    const end = () =>
      this.onEnd(limitReached(toWorkEnd < toExpiry ? "WORK_TIME_LIMIT" : "RUN_EXPIRED"));
    const leftMs = Math.min(toExpiry, toWorkEnd);
    if (leftMs > 0) this.timer = setTimeout(end, Math.min(leftMs, longestTimerMs));
    else end();
  }
}

import { dayMs, hourMs, minuteMs } from "#api/time";

/** A short stop, or a sleep, is believed at once: nothing is kept by the hour. */
const mostAheadMs = hourMs;
const mostBehindMs = minuteMs;
const longestDoubtMs = 7 * dayMs;
const leastWatchedMs = hourMs;
/** What a start counts for, so that a machine which is on for moments gets to believe its clock too. */
const startMs = 10 * minuteMs;

/** What a service makes of its clock so far. */
export interface ClockState {
  /** The clock's last reading. */
  readAt: Date;
  /** That reading, less any leaps that are still in doubt. */
  trustedAt: Date;
  /** The oldest leap in doubt: by how much, or 0 if there is none, to which time, and how long it has been watched. */
  leapMs: number;
  leaptTo: Date;
  watchedMs: number;
}

/**
 * Takes one more reading into account. A wrong clock and a long stop look alike at first: the time
 * has leapt. So a leap is believed only once the clock has kept to it for as long again, up to a
 * week, and the service has watched it for an hour.
 *
 * `ranMs` is the monotonic time since this process's last reading, and absent for its first.
 */
export function judgeReading(state: ClockState, now: Date, ranMs: number | undefined): ClockState {
  // Replicas share the state, so each adds only the time that no other has added.
  const passedMs = Math.min(ranMs ?? 0, Math.abs(now.getTime() - state.readAt.getTime()));
  const expected = state.trustedAt.getTime() + passedMs;
  const gapMs = now.getTime() - expected;
  const settled = { readAt: now, trustedAt: now, leapMs: 0, leaptTo: now, watchedMs: 0 };
  if (gapMs >= -mostBehindMs && gapMs <= mostAheadMs) return settled;

  const { leapMs, leaptTo } = state;
  const isKeptTo = leapMs * gapMs > 0 && Math.abs(gapMs) > Math.abs(leapMs) - mostAheadMs;
  if (!isKeptTo) return { ...settled, trustedAt: new Date(expected), leapMs: gapMs };

  const watchedMs = state.watchedMs + (ranMs === undefined ? startMs : passedMs);
  const hasLasted = now.getTime() - leaptTo.getTime() >= Math.min(Math.abs(leapMs), longestDoubtMs);
  return hasLasted && watchedMs >= leastWatchedMs
    ? judgeReading({ ...settled, trustedAt: new Date(expected + leapMs) }, now, 0)
    : { ...state, readAt: now, trustedAt: new Date(expected), watchedMs };
}

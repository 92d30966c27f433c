import type { Time } from "./find-times.ts";
import { dayMs } from "./vocabulary.ts";

/** When two readings were made. */
export interface Readings {
  thenMs: number;
  nowMs: number;
}

/** A date without a year that falls this soon is taken to lie ahead, not nearly a year back. */
export const soonMs = 60 * dayMs;

/**
 * Whether the passing of time alone can have turned `was` into `now`. An age grows and becomes a
 * weekday and then a date, and a deadline draws nearer. Any other difference is another moment.
 */
export function isSameMoment(was: Time, now: Time, readings: Readings): boolean {
  if (was.text === now.text) return true;
  if (was.clock && now.clock && was.clock !== now.clock) return false;
  if (now.isDeadline && hasMoved(was, now, readings)) return false;
  if (was.date && now.date) return isSameDate(was.date, now.date);
  if (was.date) return isDateDrawingNear(was.date, now, readings.nowMs);
  if (was.relative) return followsRelative(was, was.relative, now, readings);
  if (was.weekday !== undefined && now.weekday !== undefined) return was.weekday === now.weekday;
  if (now.date) return !!(was.clock && now.clock) || !isSoon(now.date, readings.nowMs);
  // What is left was a weekday or only an hour, which is how a list shows today's items.
  const aheadMs = now.relative?.offsetMs ?? 0;
  if (aheadMs <= 0) return true;
  return (
    was.weekday !== undefined &&
    aheadMs < 7 * dayMs &&
    isOnWeekday(readings.nowMs + aheadMs, was.weekday)
  );
}

/** A deadline does not age: both readings must name the same day, give or take a time zone. */
function hasMoved(was: Time, now: Time, { thenMs, nowMs }: Readings): boolean {
  const slackMs = Math.max(1.5 * dayMs, was.relative?.unitMs ?? 0, now.relative?.unitMs ?? 0);
  const after = momentsAhead(now, nowMs);
  return !momentsAhead(was, thenMs).some((one) =>
    after.some((other) => Math.abs(one - other) <= slackMs),
  );
}

/** The moments that a deadline can mean when it is read at `readMs`. An hour alone is today's. */
function momentsAhead({ date, relative, weekday }: Time, readMs: number): number[] {
  if (date) return offsetsOf(date, readMs).map((offsetMs) => readMs + offsetMs);
  if (relative || weekday === undefined) return [readMs + (relative?.offsetMs ?? 0)];
  return [readMs + ((weekday - new Date(readMs).getUTCDay() + 7) % 7) * dayMs];
}

function followsRelative(
  was: Time,
  { offsetMs, unitMs }: NonNullable<Time["relative"]>,
  now: Time,
  { thenMs, nowMs }: Readings,
): boolean {
  if (offsetMs <= 0) {
    if (now.relative) return now.relative.offsetMs <= 0;
    // "Today" is a deadline as often as an age.
    const mayBeDeadline = offsetMs === 0 && unitMs >= dayMs && !(was.clock && now.clock);
    return !(mayBeDeadline && now.date && isSoon(now.date, nowMs));
  }
  const expectedMs = offsetMs - (nowMs - thenMs);
  const slackMs = Math.max(dayMs, unitMs, now.relative?.unitMs ?? 0);
  if (now.date)
    return offsetsOf(now.date, nowMs).some((ms) => Math.abs(ms - expectedMs) <= slackMs);
  if (!now.relative)
    return now.weekday === undefined || isOnWeekday(thenMs + offsetMs, now.weekday);
  const hasNotReceded = now.relative.offsetMs <= offsetMs;
  // A minute more, so that "in 3 days" may become "in 2 days" however soon it is read again.
  return hasNotReceded && Math.abs(now.relative.offsetMs - expectedMs) <= slackMs + 60_000;
}

type WrittenDate = NonNullable<Time["date"]>;

function isSameDate(was: WrittenDate, now: WrittenDate): boolean {
  if (was.year && now.year && was.year !== now.year) return false;
  // Two dates in figures are in the same order, whichever that is.
  const bothOpen = was.readings.length > 1 && now.readings.length > 1;
  const readings = bothOpen ? was.readings.slice(0, 1) : was.readings;
  return readings.some((one) =>
    (bothOpen ? now.readings.slice(0, 1) : now.readings).some((other) => `${one}` === `${other}`),
  );
}

/** "Jan 5" may become "Tuesday" and then "tomorrow", if that is when it is. */
function isDateDrawingNear(was: WrittenDate, { relative, weekday }: Time, nowMs: number): boolean {
  return offsetsOf(was, nowMs).some((offsetMs) => {
    if (weekday !== undefined)
      return Math.abs(offsetMs) < 8 * dayMs && new Date(nowMs + offsetMs).getUTCDay() === weekday;
    if (!relative) return false;
    return Math.abs(offsetMs - relative.offsetMs) <= Math.max(dayMs, relative.unitMs);
  });
}

/** The site's time zone is not known, so the day may be one off. */
function isOnWeekday(timeMs: number, weekday: number): boolean {
  return [-0.5, 0.5].some((days) => new Date(timeMs + days * dayMs).getUTCDay() === weekday);
}

function isSoon(date: WrittenDate, nowMs: number): boolean {
  const offsets = offsetsOf(date, nowMs);
  return offsets.every((ms) => ms > dayMs && (!!date.year || ms < soonMs));
}

/** How far from now each reading of a date lies. Without a year, it is the nearest such day. */
export function offsetsOf({ readings, year }: WrittenDate, nowMs: number): number[] {
  const thisYear = new Date(nowMs).getUTCFullYear();
  const years = year ? [year] : [thisYear - 1, thisYear, thisYear + 1];
  return readings.map(([month, day]) =>
    years
      .map((one) => Date.UTC(one, month, day, 12) - nowMs)
      .reduce((best, ms) => (Math.abs(ms) < Math.abs(best) ? ms : best)),
  );
}

import { assertDefined } from "#api/assert-defined";
import { calendarDay, timeOfDay } from "../models/spend/calendar-day.ts";
import type { Attempt } from "./run-context.ts";

/** The zone that a run's times are given in: its schedule's, its sender's, its owner's, or this machine's. */
export function timeZoneOf({ worker, seed }: Attempt): string {
  return (
    seed.task?.timeZone ||
    seed.timeZone ||
    worker.directory().find(assertDefined(seed.caller))?.timeZone ||
    Intl.DateTimeFormat().resolvedOptions().timeZone
  );
}

/** "Monday, 2027-01-04 16:20". */
export function localTime(epochMs: number, timeZone: string): string {
  const { weekday, date } = calendarDay(epochMs, timeZone);
  return `${weekday}, ${date} ${timeOfDay(epochMs, timeZone)}`;
}

/**
 * The time, as a model is told it. A run that starts on a later day than it was due is told that day too,
 * or Friday's "the week that ends today" would end on Saturday.
 */
export function tellTime(nowMs: number, timeZone: string, dueMs = nowMs): string {
  const present = `It is ${localTime(nowMs, timeZone)} in ${timeZone}.`;
  const isDaysLate = calendarDay(dueMs, timeZone).date < calendarDay(nowMs, timeZone).date;
  return isDaysLate
    ? `${present} This run is late: its instruction was meant for ${localTime(dueMs, timeZone)}.`
    : present;
}

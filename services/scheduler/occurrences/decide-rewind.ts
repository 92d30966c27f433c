import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Cadence } from "#proto/errand/task/v1/task";
import { timesAfter } from "#tasks/calendar";

/** A task whose next time was worked out before the clock was set back. */
export interface Mistimed {
  cadence?: Cadence;
  nextDueAt?: Date;
  /** Its due times still to come that have fired already. */
  fired: Date[];
  /** The first due time that was counted as missed by the earlier clock, and may yet be owed. */
  missedFrom?: Date;
}

/** The task's next due time by the clock as it is now: the first that has not fired. */
export function decideRewind(task: Mistimed, now: Date): Date | undefined {
  const fired = new Set(task.fired.map(Number));
  const times = [task.nextDueAt, task.missedFrom];
  for (const time of timesToCome(task, now)) {
    if (fired.has(time.getTime())) continue;
    times.push(time);
    break;
  }
  return times.filter((time) => time !== undefined).sort((a, b) => Number(a) - Number(b))[0];
}

function timesToCome({ cadence, nextDueAt }: Mistimed, now: Date): Iterable<Date> {
  if (cadence?.kind.case !== "every") return timesAfter(cadence, now);
  const step = durationMs(cadence.kind.value);
  const waitMs = Number(nextDueAt) - now.getTime();
  if (!(waitMs > 2 * step)) return [];
  // An interval keeps its rhythm if it can. It promises a pace and no times of day, so where its next
  // two times have both fired it starts afresh.
  const first = now.getTime() + (waitMs % step || step);
  return [first, first + step, now.getTime() + step].map((time) => new Date(time));
}

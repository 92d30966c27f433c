// An item that has not changed can still become news as the days pass: a bill is now due tomorrow.

import { findTimes, type Time } from "./find-times.ts";
import { offsetsOf, soonMs } from "./same-moment.ts";
import { dayMs } from "./vocabulary.ts";

/** Ways to ask about the days ahead that name no time, and that Intl therefore does not give. */
const asksWhatIsNear =
  /\b(?:due|overdue|deadlines?|expir\w+|upcoming|coming up|soon|(?:within|next) (?:\S+ ){0,2}(?:hours?|days?|weeks?|months?))\b/i;

/** Whether what an instruction asks for depends on the day that it is run. */
export function dependsOnDate(instruction: string): boolean {
  const isMoving = ({ relative }: Time) => !!relative && relative.offsetMs >= 0;
  return asksWhatIsNear.test(instruction) || findTimes(instruction).times.some(isMoving);
}

/** Whether a text names a day that was still to come at `thenMs`, or a deadline of any day. */
export function namesDayAhead(text: string, thenMs: number): boolean {
  return findTimes(text).times.some(({ date, relative, isDeadline }) => {
    if (isDeadline) return true;
    if (!date) return !!relative && relative.offsetMs > 0;
    // A date has its noon, and the site's time zone is not known, so the same day counts as ahead.
    return offsetsOf(date, thenMs).some((ms) => ms > -dayMs / 2 && (!!date.year || ms < soonMs));
  });
}

import { failure } from "#api/refusal";
import { minuteMs } from "#api/time";
import type { Failure } from "#proto/errand/common/v1/failure";

interface Attendance {
  startedAt: number;
  /** When the frames were last watched. Absent until the view is opened. */
  viewedAt?: number;
  /** When the owner last did something, or else when the view went live. */
  touchedAt?: number;
  /** When the page that showed it last said that it was closing. */
  closedAt?: number;
}

/**
 * Why a view must end now, if it must: it keeps tasks from their site. Someone who leaves for an
 * authenticator app has three minutes to come back.
 */
export function expiryOf(
  { startedAt, viewedAt, touchedAt, closedAt }: Attendance,
  now: number,
): Failure | undefined {
  const expired = (why: string) => failure("LIVE_VIEW_EXPIRED", `${why} Start the sign-in again.`);
  const past = (time: number, minutes: number) => now - time >= minutes * minuteMs;
  if (viewedAt === undefined) {
    return past(startedAt, 10) ? expired("Nobody opened the link within ten minutes.") : undefined;
  }
  if (closedAt !== undefined && hasStayedClosed(closedAt, viewedAt, now))
    return expired("The live view's tab was closed.");
  if (past(viewedAt, 3)) return expired("The live view was left for three minutes.");
  if (past(touchedAt ?? now, 10)) return expired("Nothing was entered for ten minutes.");
  return past(startedAt, 30) ? expired("A sign-in may take half an hour at most.") : undefined;
}

/**
 * A page cannot tell a reload from the closing of its tab, so it gets ten seconds to come back. Its
 * old stream may end a moment after its last word, and that is no return.
 */
function hasStayedClosed(closedAt: number, viewedAt: number, now: number): boolean {
  return viewedAt < closedAt + 3000 && now >= closedAt + 10_000;
}

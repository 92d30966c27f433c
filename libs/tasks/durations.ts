import parse from "parse-duration";
import { refusal } from "#api/refusal";
import { dayMs, hourMs, minuteMs } from "#api/time";

/** Every number has a unit. Months and years are left out, since they have no fixed length. */
const plainDuration =
  /^(?:\d{1,9}(?:\.\d+)? ?(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?){1,9}$/i;

/** Milliseconds, from text such as `90s`, `1h30m` or `2 days`. */
export function parseDuration(text: string): number {
  // To some, a capital M means months.
  const ms = plainDuration.test(text) && !/M(?![a-zA-Z])/.test(text) && parse(text);
  if (ms) return Math.round(ms);
  throw refusal(
    "INVALID_REQUEST",
    `"${text}" is not a clear length of time. Use s, m, h, d or w, as in 30m or 1h30m.`,
  );
}

const units = { d: dayMs, h: hourMs, m: minuteMs };

/** The shortest text that `parseDuration` reads back: `1h30m`. */
export function formatDuration(ms: number): string {
  let text = "";
  let rest = ms;
  for (const [unit, size] of Object.entries(units)) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return rest > 0 || !text ? `${text}${rest / 1000}s` : text;
}

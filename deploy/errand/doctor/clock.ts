import { durationMs } from "@bufbuild/protobuf/wkt";
import { dayMs, formatUtc, hourMs, minuteMs } from "#api/time";
import type { GetStatusResponse } from "#proto/errand/status/v1/status_service";
import { ok, type Verdict, warning } from "./finding.ts";

/** A machine that is off at night, or on for moments, is always some days ahead of its trusted time. */
const usualLeapMs = 20 * dayMs;

/** Errand cannot tell a wrong clock from a long stop, so it says what it saw, and the owner knows which. */
export function checkClock(reports: GetStatusResponse[], now = new Date()): Verdict {
  const leaps = reports.map(({ clockLeap }) => (clockLeap ? durationMs(clockLeap) : 0));
  const [behindMs, aheadMs] = [-Math.min(...leaps), Math.max(...leaps)];
  const reading = `It reads ${formatUtc(now)}.`;
  const fix = "If that is wrong, set it right, and Errand follows by itself.";
  if (behindMs > 0) {
    return warning(
      `The clock has gone back by ${inWords(behindMs)}. ${reading} Due times that have fired do not fire again. ${fix}`,
    );
  }
  if (aheadMs > usualLeapMs) {
    return warning(
      `The clock has leapt ahead by ${inWords(aheadMs)}, or Errand was stopped for that long. ${reading} No history is erased by the new date until it has held for a week. ${fix}`,
    );
  }
  const early = reports.reduce((sum, { backlog }) => sum + (backlog.fired_early ?? 0), 0);
  if (early > 0) {
    return warning(
      `Due times of the next two days that fired while the clock was ahead, and will not fire again: ${early}. Use \`errand task run\` if you need one.`,
    );
  }
  return ok(reading);
}

function inWords(ms: number): string {
  if (ms >= 2 * dayMs) return `${Math.round(ms / dayMs)} days`;
  return ms >= 2 * hourMs ? `${Math.round(ms / hourMs)} hours` : `${Math.round(ms / minuteMs)} min`;
}

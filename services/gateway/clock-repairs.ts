import { capWait } from "#runtime/clock/repairs";
import type { ClockRepairs } from "#runtime/clock/watch-clock";
import { fragment } from "#runtime/database/sql";
import { sessionRepairs } from "./sessions/sessions.ts";
import { daysToUse } from "./tokens/invite.ts";

/** Nothing that lets someone in may outlast its limit because it was made under a clock that was ahead. */
export const clockRepairs: ClockRepairs = {
  waits: [...sessionRepairs, capWait(fragment`token`, fragment`use_by`, daysToUse * 86_400)],
};

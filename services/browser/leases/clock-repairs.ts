import { capWait } from "#runtime/clock/repairs";
import type { ClockRepairs } from "#runtime/clock/watch-clock";
import { fragment } from "#runtime/database/sql";
import { leaseSeconds, presenceSeconds } from "./lease-table.ts";

export const clockRepairs: ClockRepairs = {
  waits: [
    capWait(fragment`lease`, fragment`expires_at`, leaseSeconds),
    capWait(fragment`lease_wait`, fragment`present_until`, presenceSeconds),
  ],
};

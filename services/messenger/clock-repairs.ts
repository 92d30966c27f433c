import { capWait, redate, repairRows, theFuture } from "#runtime/clock/repairs";
import type { ClockRepairs } from "#runtime/clock/watch-clock";
import { fragment } from "#runtime/database/sql";
import { longestLookSeconds } from "./telegram/show-outcomes.ts";

const delivery = fragment`delivery`;
const chatMessage = fragment`chat_message`;
const createdAt = fragment`created_at`;

export function clockRepairs(leaseSeconds: number): ClockRepairs {
  return {
    waits: [
      // A retry may rightly be a day off, so it keeps the wait that it was given.
      repairRows(
        delivery,
        fragment`next_attempt_at is not null and timed_at > ${theFuture}`,
        fragment`next_attempt_at = now() + (next_attempt_at - timed_at)`,
      ),
      capWait(fragment`channel`, fragment`leased_until`, leaseSeconds),
      capWait(fragment`bot`, fragment`leased_until`, leaseSeconds),
      capWait(chatMessage, fragment`look_at`, longestLookSeconds),
    ],
    records: [
      redate(fragment`notice`, createdAt),
      redate(delivery, createdAt),
      redate(delivery, fragment`finished_at`),
      redate(chatMessage, createdAt),
      redate(fragment`channel`, fragment`tested_at`),
    ],
  };
}

import { capWait, redate, repairRows, theFuture } from "#runtime/clock/repairs";
import type { ClockRepairs } from "#runtime/clock/watch-clock";
import { fragment } from "#runtime/database/sql";
import { codeLifeMs } from "./paired-chats/pairings.ts";

const run = fragment`run`;
const approval = fragment`approval`;
const createdAt = fragment`created_at`;
const isMisdated = fragment`created_at > ${theFuture}`;

/** No authority may outlast its limit because it was given under a clock that was ahead. */
export const clockRepairs: ClockRepairs = {
  waits: [
    repairRows(
      run,
      fragment`closed_at is null and expires_at > now() and ${isMisdated}`,
      fragment`created_at = now(), expires_at = now() + (expires_at - created_at),
        wait_ends_at = now() + (wait_ends_at - created_at)`,
    ),
    repairRows(
      approval,
      fragment`status = 'pending' and ${isMisdated}`,
      fragment`created_at = now(), expires_at = now() + (expires_at - created_at)`,
    ),
    // Nothing says how much of these was left, so they end, and the owner gives them again.
    repairRows(
      fragment`task_permission`,
      isMisdated,
      fragment`created_at = now(), expires_at = now(), uses_left = 0`,
    ),
    repairRows(
      fragment`pairing`,
      fragment`code_expires_at > ${theFuture} + make_interval(secs => ${codeLifeMs / 1000})`,
      fragment`code_expires_at = now()`,
    ),
    capWait(fragment`token_reader`, fragment`refs_counted_since`, 0),
  ],
  records: [
    redate(fragment`conversation`, createdAt),
    redate(fragment`conversation`, fragment`active_at`),
    redate(run, createdAt),
    redate(approval, createdAt),
  ],
};

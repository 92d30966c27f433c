import { redate, repairRows, theFuture } from "#runtime/clock/repairs";
import type { ClockRepairs } from "#runtime/clock/watch-clock";
import { fragment } from "#runtime/database/sql";
import type { Runtime } from "#runtime/service";
import { moveFutureSpend } from "./models/spend/daily-spend.ts";
import { longestRestSeconds } from "./runs/waits.ts";

const run = fragment`run`;
const createdAt = fragment`created_at`;

export function clockRepairs(runtime: Runtime, leaseSeconds: number): ClockRepairs {
  return {
    waits: [
      repairRows(
        run,
        fragment`ready_at > ${theFuture} + make_interval(secs => ${Math.max(leaseSeconds, longestRestSeconds)})`,
        // A live worker renews its lease in that time, so its run is not taken from it.
        fragment`ready_at = now() + make_interval(secs => case when status = 'running' then ${leaseSeconds}::int else 0 end)`,
      ),
    ],
    records: [
      redate(fragment`notice`, createdAt),
      redate(fragment`conversation`, createdAt),
      redate(run, createdAt),
      redate(run, fragment`finished_at`),
      redate(fragment`search_entry`, createdAt),
      redate(fragment`saved_file`, createdAt),
      redate(fragment`seen_item`, fragment`seen_at`),
      redate(fragment`seen_item`, fragment`checked_at`),
      () => moveFutureSpend(runtime),
    ],
  };
}

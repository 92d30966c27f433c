import { toJsonString } from "@bufbuild/protobuf";
import { nextStep } from "#api/next-step";
import { failure } from "#api/refusal";
import { Directory } from "#directory/directory";
import { FailureSchema } from "#proto/errand/common/v1/failure";
import type { Database } from "#runtime/database/database";
import { cutByRestore } from "#runtime/database/restore";
import { sql } from "#runtime/database/sql";
import { settleDue } from "./occurrences/record-occurrences.ts";
import { readLocked } from "./tasks/locked-task.ts";

const perhapsRun = failure(
  "DUE_TIME_MISSED",
  "This fell due between a backup and its restore, and may have run then.",
  nextStep("RUN_TASK"),
);

/**
 * Cancels the occurrences under way, which counts as no failure, and returns their ids. Those in
 * `ended` have an outcome coming. Due times since the backup go on record, and get no run.
 */
export async function restoreScheduler(tx: Database, ended: string[]) {
  const cancelled = await sql<{ id: string }>(tx)`
    update occurrence set status = 'cancelled', finished_at = now(),
      failure = ${toJsonString(FailureSchema, cutByRestore)}
    where status = 'started' and id <> all(${ended}::uuid[]) returning id`;
  await sql(tx)`update task set held_until = null where held_until is not null`;
  await sql(tx)`delete from outbox`;

  const now = new Date();
  const due = await sql<{ id: string }>(tx)`select id from task where next_due_at <= ${now}`;
  // Nothing starts, so nobody needs authority, and there is nothing to announce.
  const directory = new Directory({ tenants: new Map(), denials: [] });
  const work = { tx, now, directory, emit: () => {} };
  await settleDue(work, await readLocked(tx, due), perhapsRun);

  return cancelled.map(({ id }) => id);
}

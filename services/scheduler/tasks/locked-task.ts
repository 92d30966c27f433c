import type { JsonObject } from "@bufbuild/protobuf";
import { LockMode } from "@mikro-orm/core";
import { assertDefined } from "#api/assert-defined";
import { fromWord } from "#api/enum-words";
import { refusal } from "#api/refusal";
import type { Owner } from "#directory/directory";
import type { SiteLimit } from "#policy/site-limit";
import { type TaskDefinition, TaskState, TaskStateSchema } from "#proto/errand/task/v1/task";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { checkRevision } from "#tasks/task-changes";
import { findTask } from "./find-task.ts";
import { readDefinition } from "./revisions.ts";
import type { TaskRow } from "./task-row.ts";

/** What a decision needs of a task whose row this transaction has locked. */
export interface LockedTask
  extends Owner,
    Pick<
      TaskRow,
      "id" | "name" | "state" | "revision" | "nextDueAt" | "heldUntil" | "failuresInARow"
    > {
  /** Absent if it cannot be read. */
  definition?: TaskDefinition;
  /** It has an occurrence that has not ended. */
  running: boolean;
}

export interface TaskReference {
  /** An id or a name. */
  task: string;
  expectedRevision?: number;
}

type Row = Omit<LockedTask, "state" | "definition"> & { state: string; json?: JsonObject };

/**
 * A statement of its own, after the one that took the locks: that one's snapshot is from before it
 * got them, and misses what their last holder wrote.
 */
export async function readLocked(tx: Database, tasks: { id: string }[]): Promise<LockedTask[]> {
  const rows = await sql<Row>(tx)`
    select id, tenant, principal, name, state, revision, failures_in_a_row, next_due_at, held_until,
      (select definition from revision where task_id = task.id and number = task.revision) as json,
      -- Not EXISTS, for which the planner may read every open occurrence for each batch.
      (select count(*) > 0 from occurrence where task_id = task.id and status = 'started') as running
    from task where id = any(${tasks.map(({ id }) => id)}::uuid[])`;
  return rows.map(({ json, state, ...row }) => ({
    ...row,
    state: fromWord(TaskStateSchema, state) ?? TaskState.UNSPECIFIED,
    definition: readDefinition(json),
  }));
}

export async function lockTask(
  tx: Database,
  owner: Owner & SiteLimit,
  { task: reference, expectedRevision }: TaskReference,
): Promise<LockedTask & TaskRow> {
  const row = await findTask(tx, owner, reference, LockMode.PESSIMISTIC_WRITE);
  checkRevision(row, expectedRevision);
  return { ...row, ...assertDefined((await readLocked(tx, [row]))[0]) };
}

export function checkNotCancelled({ name, state }: Pick<TaskRow, "name" | "state">): void {
  if (state === TaskState.CANCELLED) {
    throw refusal("TASK_CANCELLED", `${name} was cancelled, which is final. Add a new task.`);
  }
}

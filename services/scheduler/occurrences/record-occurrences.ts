import { toJson } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { toWord } from "#api/enum-words";
import { type Failure, FailureSchema } from "#proto/errand/common/v1/failure";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { OccurrenceStatus, OccurrenceStatusSchema } from "#proto/errand/task/v1/task";
import { sql } from "#runtime/database/sql";
import { measureOccurrences } from "../metrics.ts";
import { notify } from "../notify.ts";
import type { LockedTask } from "../tasks/locked-task.ts";
import type { Work } from "../work.ts";
import { decideDue } from "./decide-occurrences.ts";
import type { OccurrenceRow } from "./occurrence-row.ts";
import { passOverFired } from "./pass-over-fired.ts";

/** An occurrence, with the task that it belongs to. */
export interface TaskOccurrence {
  task: LockedTask;
  row: OccurrenceRow;
}

const noticeKinds = new Map([
  [OccurrenceStatus.FAILED, NoticeKind.FAILURE],
  [OccurrenceStatus.UNAUTHORIZED, NoticeKind.FAILURE],
  [OccurrenceStatus.MISSED, NoticeKind.MISSED],
]);

/** Accounts for whatever of these tasks is due, and moves each on to its next due time. */
export async function settleDue(
  work: Work,
  tasks: LockedTask[],
  obstacle?: Failure,
): Promise<TaskOccurrence[]> {
  const decide = (task: LockedTask, first: Date | undefined) =>
    first && first <= work.now
      ? { task, ...decideDue(work, task, first, obstacle) }
      : { task, rows: [], next: first };
  const planned = tasks
    .filter(({ nextDueAt }) => nextDueAt && nextDueAt <= work.now)
    .map((task) => decide(task, task.nextDueAt));
  const behind = planned.filter(({ rows }) => rows.some(({ missedCount }) => missedCount > 0));
  const owed = await passOverFired(
    work,
    behind.map(({ task }) => task),
  );
  const due = planned.map((one) =>
    owed.has(one.task.id) ? decide(one.task, owed.get(one.task.id)) : one,
  );
  if (due.length === 0) return [];
  const times = due.map(({ task, next }) => ({ id: task.id, at: next }));
  await sql(work.tx)`
    update task set next_due_at = next.at
    from json_to_recordset(${JSON.stringify(times)}) as next (id uuid, at timestamptz)
    where task.id = next.id`;
  for (const { task, next } of due) task.nextDueAt = next;
  return recordOccurrences(
    work,
    due.flatMap(({ task, rows }) => rows.map((row) => ({ task, row }))),
  );
}

/** Writes occurrences with the events that follow from them: runs, and notices of trouble. */
export async function recordOccurrences(
  work: Work,
  occurrences: TaskOccurrence[],
): Promise<TaskOccurrence[]> {
  const written = await insert(work, occurrences);
  const runs = written.flatMap(({ row: { id, tenant, principal, status } }) =>
    status === OccurrenceStatus.STARTED ? { id, tenant, principal } : [],
  );
  if (runs.length > 0) work.emit("occurrences", { runs });
  notify(
    work,
    written.flatMap(({ task, row }) => {
      const kind = noticeKinds.get(row.status);
      return kind ? { id: row.id, task, kind, failure: assertDefined(row.failure) } : [];
    }),
  );
  measureOccurrences(written);
  return written;
}

/**
 * After the clock was set back, a due time may be on record already. It is then left out, unless it
 * was only called missed: that record gives way.
 */
async function insert({ tx }: Work, occurrences: TaskOccurrence[]): Promise<TaskOccurrence[]> {
  const rows = occurrences.map(({ row }) => ({
    ...row,
    status: toWord(OccurrenceStatusSchema, row.status),
    failure: row.failure && toJson(FailureSchema, row.failure),
  }));
  const [inserted] = await sql<{ ids?: string[] }>(tx)`
    with inserted as (
      insert into occurrence (id, tenant, principal, task_id, revision, due_at, manual, status,
        failure, missed_count, idempotency_key, expires_at, created_at, finished_at)
      select * from json_to_recordset(${JSON.stringify(rows)}) as (
        id uuid, tenant text, principal text, "taskId" uuid, revision int, "dueAt" timestamptz,
        manual boolean, status text, failure jsonb, "missedCount" int, "idempotencyKey" text,
        "expiresAt" timestamptz, "createdAt" timestamptz, "finishedAt" timestamptz)
      on conflict (task_id, due_at) where not manual do update
        set (id, revision, status, failure, missed_count, expires_at, created_at, finished_at) =
          (excluded.id, excluded.revision, excluded.status, excluded.failure, excluded.missed_count,
            excluded.expires_at, excluded.created_at, excluded.finished_at)
        where occurrence.status = 'missed' and excluded.status <> 'skipped'
      returning id)
    select json_agg(id) as ids from inserted`;
  const ids = new Set(inserted?.ids);
  return occurrences.filter(({ row }) => ids.has(row.id));
}

import { create } from "@bufbuild/protobuf";
import { raw } from "@mikro-orm/core";
import { assertDefined } from "#api/assert-defined";
import { toTimestamp } from "#api/time";
import { type Owner, ownerOf } from "#directory/directory";
import { isSiteLimited, type SiteLimit } from "#policy/site-limit";
import { type Task, type TaskDefinition, TaskSchema } from "#proto/errand/task/v1/task";
import type { ListTasksRequest } from "#proto/errand/task/v1/task_service";
import type { Database } from "#runtime/database/database";
import { findPage, type RowPage, shortenPage } from "#runtime/database/paging";
import { jsonBytesOf } from "#runtime/database/weigh";
import { OccurrenceRow, toOccurrence } from "../occurrences/occurrence-row.ts";
import { notCancelled, pinnedTo } from "../tasks/find-task.ts";
import { findRevisions } from "../tasks/revisions.ts";
import { occurrencesWithin, tasksWithin } from "../tasks/site-limit.ts";
import { TaskRow } from "../tasks/task-row.ts";

export async function listTasks(
  db: Database,
  owner: Owner & SiteLimit,
  request: ListTasksRequest,
): Promise<{ tasks: Task[]; nextPageToken: string }> {
  const { page, browserProfileId, includeCancelled, names } = request;
  const where = {
    ...ownerOf(owner),
    ...tasksWithin(owner),
    ...(includeCancelled ? {} : notCancelled),
    ...(browserProfileId ? pinnedTo(browserProfileId) : {}),
    ...(names.length > 0 ? { name: { $in: names } } : {}),
  };
  return describePage(db, await findPage(db, TaskRow, where, page), owner, request);
}

/** Long instructions and schemas make for a shorter page. */
export async function describePage(
  db: Database,
  found: RowPage<TaskRow>,
  limit?: SiteLimit,
  wanted?: { skipOccurrences: boolean },
) {
  const tasks = await describeTasks(db, found.rows, limit, wanted);
  const { rows, nextPageToken } = shortenPage(found, tasks.map(jsonBytesOf));
  return { tasks: tasks.slice(0, rows.length), nextPageToken };
}

/** Tasks as the API shows them, each with its current definition and its latest occurrences. */
export async function describeTasks(
  db: Database,
  rows: TaskRow[],
  limit: SiteLimit = {},
  { skipOccurrences = false } = {},
): Promise<Task[]> {
  if (rows.length === 0) return [];
  const [revisions, recent] = await Promise.all([
    findRevisions(db, rows),
    skipOccurrences ? [] : findRecentOccurrences(db, rows, limit),
  ]);
  return rows.map((row) => ({
    ...toTask(row, revisions.get(row.id)?.definition),
    // The cause may be from a time when the task had another site.
    ...(isSiteLimited(limit) && { pauseCause: undefined }),
    recentOccurrences: recent.filter(({ taskId }) => taskId === row.id).map(toOccurrence),
  }));
}

export async function describeTask(db: Database, row: TaskRow, limit: SiteLimit): Promise<Task> {
  return assertDefined((await describeTasks(db, [row], limit))[0]);
}

function findRecentOccurrences(
  db: Database,
  tasks: TaskRow[],
  limit: SiteLimit,
): Promise<OccurrenceRow[]> {
  const isRecent = (row: string) => `${row}.id = any(array(
    select recent.id from unnest(?::uuid[]) as task (id), lateral (
      select id from occurrence where task_id = task.id
      order by created_at desc, id desc limit 5) as recent))`;
  return db.find(
    OccurrenceRow,
    { [raw(isRecent, [`{${tasks.map(({ id }) => id).join()}}`])]: [], ...occurrencesWithin(limit) },
    { orderBy: { createdAt: "desc", id: "desc" } },
  );
}

/** A task whose definition cannot be read still shows, by its name, so that it can be saved again. */
export function toTask(row: TaskRow, definition: TaskDefinition | undefined): Task {
  return create(TaskSchema, {
    id: row.id,
    revision: row.revision,
    state: row.state,
    definition: definition ?? { name: row.name },
    nextDueAt: toTimestamp(row.nextDueAt),
    createdAt: toTimestamp(row.createdAt),
    pauseCause: row.pauseCause,
    failuresInARow: row.failuresInARow,
  });
}

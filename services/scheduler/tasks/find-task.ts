import { type LockMode, raw } from "@mikro-orm/core";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import type { SiteLimit } from "#policy/site-limit";
import { TaskState } from "#proto/errand/task/v1/task";
import type { Database } from "#runtime/database/database";
import { idOrName } from "#runtime/database/id-or-name";
import { tasksWithin } from "./site-limit.ts";
import { TaskRow } from "./task-row.ts";

export const notCancelled = { state: { $ne: TaskState.CANCELLED } };

/** A name means the task that has it now, or else the last cancelled one that had it. */
export async function findTask(
  db: Database,
  owner: Owner & SiteLimit,
  reference: string,
  lockMode?: LockMode.PESSIMISTIC_WRITE,
): Promise<TaskRow> {
  const where = () => ({ ...ownerOf(owner), ...idOrName(reference), ...tasksWithin(owner) });
  const task =
    (await db.findOne(TaskRow, { ...where(), ...notCancelled }, { lockMode })) ??
    (await db.findOne(TaskRow, where(), { lockMode, orderBy: { createdAt: "desc" } }));
  if (!task) throw taskNotFound(reference);
  return task;
}

export function taskNotFound(reference: string): Error {
  return refusal("TASK_NOT_FOUND", `There is no task "${reference}".`, nextStep("LIST_TASKS"));
}

/** The filter for tasks that read a site. An older definition has the id in the case that it was sent in. */
export function pinnedTo(siteId: string) {
  const condition = (task: string) => `exists (
    select from revision where task_id = ${task}.id and number = ${task}.revision
      and (lower(definition ->> 'browserProfileId') = lower(?)
        or definition -> 'browserProfileIds' @> to_jsonb(lower(?))))`;
  return { [raw(condition, [siteId, siteId])]: [] };
}

import { raw } from "@mikro-orm/core";
import { assertDefined } from "#api/assert-defined";
import { refusal, tolerate } from "#api/refusal";
import { ownerOf } from "#directory/directory";
import type { Page } from "#proto/errand/common/v1/page";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import type { Task } from "#proto/errand/task/v1/task";
import type { Database } from "#runtime/database/database";
import { findPage } from "#runtime/database/paging";
import { describePage, describeTasks } from "../management/describe-tasks.ts";
import { findTask, notCancelled } from "../tasks/find-task.ts";
import { TaskRow } from "../tasks/task-row.ts";

/** A run sees the tasks of its conversation's project. Without one, it sees those that have none. */
export async function findVisible(db: Database, seed: Seed, reference: string): Promise<Task> {
  const row = await findTask(db, assertDefined(seed.caller), reference).catch(
    tolerate("TASK_NOT_FOUND"),
  );
  const [task] = await describeTasks(db, row ? [row] : []);
  if (task && task.definition?.workspacePath === seed.workspacePath) return task;
  throw refusal("TASK_NOT_FOUND", `This conversation's project has no task "${reference}".`);
}

export async function listVisible(db: Database, seed: Seed, page: Page | undefined) {
  const inProject = (task: string) => `exists (
    select from revision where task_id = ${task}.id and number = ${task}.revision
      and coalesce(definition ->> 'workspacePath', '') = ?)`;
  const where = {
    ...ownerOf(assertDefined(seed.caller)),
    ...notCancelled,
    [raw(inProject, [seed.workspacePath ?? ""])]: [],
  };
  return describePage(db, await findPage(db, TaskRow, where, page));
}

import { createHash } from "node:crypto";
import { create, toJsonString } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { refusalOf } from "#api/refusal";
import type { Caller } from "#proto/errand/common/v1/caller";
import type { AdmitTaskRequest } from "#proto/errand/scheduler/v1/task_admission_service";
import { type Task, type TaskDefinition, TaskDefinitionSchema } from "#proto/errand/task/v1/task";
import {
  type CreateTaskRequest,
  CreateTaskRequestSchema,
} from "#proto/errand/task/v1/task_service";
import { keyConflict, lockKey } from "#runtime/database/locks";
import { validate } from "#runtime/rpc/validation";
import { lockTask, type TaskReference } from "../tasks/locked-task.ts";
import { findRevision, unreadable } from "../tasks/revisions.ts";
import { checkMaySave } from "../tasks/task-authority.ts";
import { TaskRow } from "../tasks/task-row.ts";
import type { Work } from "../work.ts";
import { describeTask, toTask } from "./describe-tasks.ts";
import { planCreation, planRevision } from "./plan-save.ts";
import { loadNameCheck, storeCreations, storeRevisions } from "./store-plans.ts";

type Edit = Required<TaskReference> & { dryRun?: boolean };

export async function createTask(
  work: Work,
  caller: Caller,
  request: CreateTaskRequest,
  { defaults, resolved }: Pick<AdmitTaskRequest, "defaults" | "resolved"> = {},
): Promise<{ task: Task; replayed?: boolean }> {
  const sent = resolved ?? assertDefined(request.definition);
  const skipsMode = request.skipDefaults?.mode;
  const key = await lockKey(work.tx, caller, request.idempotencyKey);
  const requestHash = key && hashOf(request);
  const earlier = key && (await work.tx.findOne(TaskRow, key));
  if (earlier) {
    checkMaySave(caller, sent, { skipsMode });
    if (earlier.requestHash !== requestHash) throw keyConflict();
    return { task: await describeTask(work.tx, earlier, caller), replayed: true };
  }

  const plan = planCreation(work, caller, sent, { defaults, skipsMode });
  const row = { ...plan.row, idempotencyKey: key?.idempotencyKey, requestHash };
  if (request.dryRun) await checkNameIsFree(work, row);
  else await storeCreations(work, caller, [{ ...plan, row }]);
  return { task: toTask(row, plan.definition) };
}

/** Changes a task's name, instruction or cadence, and keeps every other field, unknown ones too. */
export function editContent(
  work: Work,
  caller: Caller,
  edit: Edit,
  content: Partial<Pick<TaskDefinition, "name" | "instruction" | "cadence">>,
): Promise<Task> {
  return reviseTask(work, caller, edit, (current) => {
    if (!current) throw refusalOf(unreadable);
    const { name = current.name, instruction = current.instruction } = content;
    const cadence = "cadence" in content ? content.cadence : current.cadence;
    const definition = { ...current, name, instruction, cadence };
    validate(TaskDefinitionSchema, definition);
    return definition;
  });
}

/** Adds a revision, unless it would change nothing. */
export async function reviseTask(
  work: Work,
  caller: Caller,
  edit: Edit,
  revise: (current: TaskDefinition | undefined) => TaskDefinition,
): Promise<Task> {
  const task = await lockTask(work.tx, caller, edit);
  const previous = await findRevision(work.tx, task);
  const plan = planRevision(work, caller, { task, previous }, revise);
  if (edit.dryRun) {
    if (plan.changes.includes("name")) await checkNameIsFree(work, plan.row);
    return toTask(plan.row, plan.definition);
  }
  await storeRevisions(work, caller, [plan]);
  return describeTask(work.tx, plan.row, caller);
}

/** Of what the client sent, without the defaults of the day. JSON leaves absent fields out. */
function hashOf({ definition, skipDefaults }: CreateTaskRequest): string {
  const sent = create(CreateTaskRequestSchema, { definition, skipDefaults: skipDefaults ?? {} });
  return createHash("sha256").update(toJsonString(CreateTaskRequestSchema, sent)).digest("hex");
}

async function checkNameIsFree(work: Work, row: TaskRow): Promise<void> {
  const checkName = await loadNameCheck(work, row, [row.name]);
  checkName(row);
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { LockMode } from "@mikro-orm/core";
import { assertDefined } from "#api/assert-defined";
import { batchesOf } from "#api/batches";
import { ownerOf } from "#directory/directory";
import type { Caller } from "#proto/errand/common/v1/caller";
import type { AdmitTasksRequest } from "#proto/errand/scheduler/v1/task_admission_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { lock } from "#runtime/database/locks";
import { blameTask, createSizeLimit } from "#tasks/apply-call";
import { checkRevision } from "#tasks/task-changes";
import { taskNotFound } from "../tasks/find-task.ts";
import { readLocked } from "../tasks/locked-task.ts";
import { findRevisions, type StoredRevision } from "../tasks/revisions.ts";
import { TaskRow } from "../tasks/task-row.ts";
import type { Work } from "../work.ts";
import { pauseTask, resumeTask } from "./change-state.ts";
import { toTask } from "./describe-tasks.ts";
import { type Plan, planCreation, planRevision, type RevisionPlan } from "./plan-save.ts";
import { loadNameCheck, storeCreations, storeRevisions } from "./store-plans.ts";

/** Bounds the size of a statement, and how long the transaction stays idle between two. */
const batchSize = 100;

type Update = RevisionPlan & { stateChange?: "paused" | "resumed" };

/** Saves every task, or throws a refusal that gives the place of the first at fault. */
export async function applyTasks(work: Work, caller: Caller, entries: AdmitTasksRequest[]) {
  const isDryRun = entries.some(({ request }) => request?.dryRun);
  const rows = await lockExisting(work, caller, entries);
  const addSize = createSizeLimit();
  const results: ReturnType<typeof toResult>[] = [];
  for (const batch of batchesOf(entries, batchSize)) {
    const existing = batch.flatMap((entry) => rows.get(idOf(entry) ?? "") ?? []);
    const revisions = await findRevisions(work.tx, existing);
    const names = batch.map(({ request }) => assertDefined(request?.definition).name);
    const checkName = await loadNameCheck(work, caller, names);
    const plans: (Plan | Update)[] = [];
    for (const entry of batch) {
      try {
        const plan = planEntry(work, caller, entry, { rows, revisions });
        checkName(plan.row);
        addSize(plan.definition);
        plans.push(plan);
      } catch (error) {
        throw blameTask(results.length + plans.length, error);
      }
      // Checking a schema is slow, and other tasks fall due meanwhile.
      if (entry.request?.definition?.outputSchema) await nextTurn();
    }
    const stored = isDryRun ? [] : await store(work, caller, plans);
    results.push(...plans.map((plan) => toResult(plan, stored)));
  }
  return results;
}

const idOf = ({ request }: AdmitTasksRequest) => request?.existing?.id.toLowerCase();
const isUpdate = (plan: Plan | Update): plan is Update => "previous" in plan;

/** All at once and in the order of their ids, as whatever else locks several tasks does. */
async function lockExisting({ tx }: Work, caller: Caller, entries: AdmitTasksRequest[]) {
  // Two calls that create the same names in different orders would wait for each other.
  await lock(tx, `apply ${JSON.stringify(ownerOf(caller))}`);
  const rows = await tx.find(
    TaskRow,
    { ...ownerOf(caller), id: { $in: entries.flatMap((entry) => idOf(entry) ?? []) } },
    { lockMode: LockMode.PESSIMISTIC_WRITE, orderBy: { id: "asc" } },
  );
  return new Map(rows.map((row) => [row.id, row]));
}

function planEntry(
  work: Work,
  caller: Caller,
  entry: AdmitTasksRequest,
  found: { rows: Map<string, TaskRow>; revisions: Map<string, StoredRevision> },
): Plan | Update {
  const { definition, existing, skipDefaults, paused } = assertDefined(entry.request);
  const sent = assertDefined(definition);
  const id = idOf(entry);
  if (!id) {
    const settings = { defaults: entry.defaults, skipsMode: skipDefaults?.mode };
    const plan = planCreation(work, caller, sent, settings);
    if (!paused) return plan;
    return { ...plan, row: { ...plan.row, state: TaskState.PAUSED, nextDueAt: undefined } };
  }
  const task = found.rows.get(id);
  if (!task) throw taskNotFound(id);
  checkRevision(task, existing?.revision);
  const previous = found.revisions.get(id) ?? {};
  const plan = planRevision(work, caller, { task, previous }, () => sent);
  if (paused === undefined || paused === (task.state === TaskState.PAUSED)) return plan;
  return { ...plan, stateChange: paused ? "paused" : "resumed" };
}

/** Returns the rows of the tasks that it paused or resumed, as they now are. */
async function store(work: Work, caller: Caller, plans: (Plan | Update)[]): Promise<TaskRow[]> {
  const updates = plans.filter(isUpdate);
  const creations = plans.filter((plan) => !isUpdate(plan));
  await storeRevisions(work, caller, updates);
  await storeCreations(work, caller, creations);
  const changed = updates.filter(({ stateChange }) => stateChange);
  if (changed.length === 0) return [];
  const rows = changed.map(({ row }) => row);
  for (const task of await readLocked(work.tx, rows)) {
    const pauses = changed.find(({ row }) => row.id === task.id)?.stateChange === "paused";
    await (pauses ? pauseTask : resumeTask)(work, task);
  }
  return work.tx.find(TaskRow, { id: { $in: rows.map(({ id }) => id) } });
}

function toResult(plan: Plan | Update, stored: TaskRow[]) {
  const task = toTask(stored.find(({ id }) => id === plan.row.id) ?? plan.row, plan.definition);
  if (!isUpdate(plan)) return { applied: { task, created: true } };
  const { changes, stateChange, previous } = plan;
  const replaced = changes.length > 0 ? previous.definition : undefined;
  return {
    applied: { task, changes: stateChange ? [...changes, stateChange] : changes },
    previous: replaced && { ...replaced, instruction: "", outputSchema: undefined },
  };
}

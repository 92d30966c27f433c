import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import type { Caller } from "#proto/errand/common/v1/caller";
import { sql } from "#runtime/database/sql";
import { countFailures } from "../occurrences/count-failures.ts";
import { settleDue } from "../occurrences/record-occurrences.ts";
import { notCancelled } from "../tasks/find-task.ts";
import { readLocked } from "../tasks/locked-task.ts";
import { addRevisions } from "../tasks/revisions.ts";
import { TaskRow } from "../tasks/task-row.ts";
import type { Work } from "../work.ts";
import type { Plan, RevisionPlan } from "./plan-save.ts";

export async function storeCreations(work: Work, caller: Caller, plans: Plan[]): Promise<void> {
  if (plans.length === 0) return;
  const rows = plans.map(({ row }) => row);
  await work.tx.insertMany(TaskRow, rows).catch(explainNameClash(rows));
  await addRevisions(work, caller.actor, plans);
}

/** The tasks must be locked. */
export async function storeRevisions(
  work: Work,
  caller: Caller,
  all: RevisionPlan[],
): Promise<void> {
  const plans = all.filter(({ changes }) => changes.length > 0);
  if (plans.length === 0) return;
  const rows = plans.map(({ row }) => row);
  // A due time of the old cadence that the scheduler has not reached yet is still owed.
  const retimed = plans.flatMap(({ row, changes }) => (changes.includes("cadence") ? row : []));
  const owed = retimed.length > 0 ? await settleDue(work, await readLocked(work.tx, retimed)) : [];
  await sql(work.tx)`
    update task set name = next.name, revision = next.revision, next_due_at = next.due_at
    from unnest(
      ${rows.map(({ id }) => id)}::uuid[],
      ${rows.map(({ name }) => name)}::text[],
      ${rows.map(({ revision }) => revision)}::int[],
      ${rows.map(({ nextDueAt }) => nextDueAt?.toISOString() ?? null)}::timestamptz[])
      as next (id, name, revision, due_at)
    where task.id = next.id`.catch(explainNameClash(rows));
  await addRevisions(work, caller.actor, plans);
  const withRevised = owed.map(({ task, row }) => ({
    row,
    task: { ...task, ...rows.find(({ id }) => id === task.id) },
  }));
  await countFailures(work, withRevised);
}

/** Returns a check that refuses a task whose name, one of `names`, another task has. */
export async function loadNameCheck({ tx }: Work, owner: Owner, names: string[]) {
  // PostgreSQL takes no NUL, and the plan refuses such a name in words of its own.
  const name = { $in: names.filter((one) => !one.includes("\0")) };
  const where = { ...ownerOf(owner), ...notCancelled, name };
  const holders = await tx.find(TaskRow, where, { fields: ["id", "name"] });
  const ids = new Map(holders.map(({ id, name }) => [name, id]));
  return ({ id, name }: TaskRow): void => {
    if ((ids.get(name) ?? id) !== id) throw nameTaken(name);
  };
}

function explainNameClash(
  rows: TaskRow[],
): (error: Error & { code?: string; detail?: string }) => never {
  return (error) => {
    // The detail of a unique violation quotes the key, which ends with the name.
    const clash =
      error.code === "23505" && rows.find(({ name }) => error.detail?.includes(`, ${name})`));
    throw clash ? nameTaken(clash.name) : error;
  };
}

function nameTaken(name: string): Error {
  return refusal("NAME_TAKEN", `You already have a task "${name}". Choose another name.`);
}

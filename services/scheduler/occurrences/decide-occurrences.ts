import { randomUUID } from "node:crypto";
import { nextStep } from "#api/next-step";
import { failure } from "#api/refusal";
import { ownerOf } from "#directory/directory";
import type { Failure } from "#proto/errand/common/v1/failure";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { expiryOf } from "#tasks/budget";
import type { LockedTask } from "../tasks/locked-task.ts";
import { unreadable } from "../tasks/revisions.ts";
import type { Work } from "../work.ts";
import type { OccurrenceRow } from "./occurrence-row.ts";
import { mostCounted, tryPlan } from "./plan-due.ts";

type Facts = Pick<Work, "directory" | "now" | "diskLastFull">;

const overlap = failure(
  "TASK_OVERLAP",
  "The previous run had not ended, so this one did not start.",
  nextStep("SHOW_TASK_HISTORY"),
);

/** What becomes of one due time, or of one Run now. `obstacle` is a reason not to start it. */
export function decideOccurrence(
  { directory, now }: Facts,
  task: LockedTask,
  dueAt: Date,
  obstacle = task.running ? overlap : undefined,
): OccurrenceRow {
  const { definition } = task;
  const row = newOccurrence(task, dueAt, now);
  if (obstacle) return ended(row, OccurrenceStatus.SKIPPED, obstacle);
  if (!definition) return ended(row, OccurrenceStatus.FAILED, unreadable);
  const refused = directory.check({ ...ownerOf(task), scopes: definition.requestedScopes });
  if (refused) return ended(row, OccurrenceStatus.UNAUTHORIZED, refused);
  return { ...row, expiresAt: expiryOf(definition.budget, now) };
}

/** The occurrences that account for a task's due times from `firstDue` until now, and its next due time. */
export function decideDue(
  facts: Facts,
  task: LockedTask,
  firstDue: Date,
  obstacle?: Failure,
): { rows: OccurrenceRow[]; next?: Date } {
  const plan = tryPlan(task.definition, firstDue, facts.now);
  if (!plan) {
    return { rows: [decideOccurrence(facts, { ...task, definition: undefined }, firstDue)] };
  }
  const { run, missed, next } = plan;
  const rows = run ? [decideOccurrence(facts, task, run, obstacle)] : [];
  if (missed > 0) rows.push(missedOccurrence(task, firstDue, missed, facts));
  return { rows, next };
}

function missedOccurrence(
  task: LockedTask,
  first: Date,
  count: number,
  { now, diskLastFull }: Facts,
): OccurrenceRow {
  const amount = count < mostCounted ? count : `At least ${count}`;
  const times = count === 1 ? "A due time" : `${amount} due times`;
  const lastFull = diskLastFull?.();
  const wasFull = lastFull && lastFull >= first && lastFull <= now;
  const cause = failure(
    "DUE_TIME_MISSED",
    `${times} passed while ${wasFull ? "Errand's disk was full" : "Errand was stopped or asleep"}.`,
    nextStep("RUN_TASK"),
  );
  // A moment earlier, so that history lists it before the late run that follows it.
  const row = newOccurrence(task, first, new Date(now.getTime() - 1));
  return { ...ended(row, OccurrenceStatus.MISSED, cause), missedCount: count };
}

function newOccurrence(task: LockedTask, dueAt: Date, now: Date): OccurrenceRow {
  return {
    id: randomUUID(),
    tenant: task.tenant,
    principal: task.principal,
    taskId: task.id,
    revision: task.revision,
    dueAt,
    manual: false,
    status: OccurrenceStatus.STARTED,
    missedCount: 0,
    nothingNew: false,
    expiresAt: now,
    createdAt: now,
  };
}

function ended(row: OccurrenceRow, status: OccurrenceStatus, failure: Failure): OccurrenceRow {
  return { ...row, status, failure, finishedAt: row.createdAt };
}

// Every check of a save, with no I/O, so that one task and a file of many get the same.

import { randomUUID } from "node:crypto";
import { create, equals } from "@bufbuild/protobuf";
import QuickLRU from "quick-lru";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import { checkSchema } from "#output/compile-schema";
import type { Caller } from "#proto/errand/common/v1/caller";
import { BudgetSchema, PermissionMode } from "#proto/errand/common/v1/execution";
import type { TaskDefaults } from "#proto/errand/scheduler/v1/task_admission_service";
import { type TaskDefinition, TaskDefinitionSchema, TaskState } from "#proto/errand/task/v1/task";
import { checkName } from "#runtime/database/id-or-name";
import { previewTimes } from "#tasks/calendar";
import { pinSites, requestedSites } from "#tasks/sites";
import { changedFields } from "#tasks/task-changes";
import { checkNotCancelled } from "../tasks/locked-task.ts";
import type { StoredRevision } from "../tasks/revisions.ts";
import { checkMayEdit, checkMaySave } from "../tasks/task-authority.ts";
import type { TaskRow } from "../tasks/task-row.ts";
import type { Work } from "../work.ts";
import { findCredential } from "./credentials.ts";

/** A task as it will be once it is stored. */
export interface Plan {
  row: TaskRow;
  definition: TaskDefinition;
}

export interface RevisionPlan extends Plan {
  previous: StoredRevision;
  /** The JSON names of the fields that change. With none, there is nothing to store. */
  changes: string[];
}

export function planCreation(
  work: Work,
  caller: Caller,
  sent: TaskDefinition,
  { defaults, skipsMode }: { defaults?: TaskDefaults; skipsMode?: boolean },
): Plan {
  checkMaySave(caller, sent, { skipsMode });
  const definition = prepare(work, caller, withDefaults(sent, defaults, skipsMode));
  const row = {
    id: randomUUID(),
    ...ownerOf(caller),
    name: definition.name,
    state: TaskState.ACTIVE,
    revision: 1,
    nextDueAt: firstTime(definition, work.now),
    timedAt: work.now,
    failuresInARow: 0,
    outsideFailures: 0,
    awaitsSignIn: false,
    createdAt: work.now,
  };
  return { row, definition };
}

/** The next due time moves only if the cadence changes. */
export function planRevision(
  work: Work,
  caller: Caller,
  { task, previous }: { task: TaskRow; previous: StoredRevision },
  revise: (current: TaskDefinition | undefined) => TaskDefinition,
): RevisionPlan {
  const current = previous.definition;
  checkMayEdit(caller, current);
  checkNotCancelled(task);
  const revised = revise(current);
  checkMaySave(caller, revised, { current });
  const definition = prepare(work, caller, revised, current);
  const changes = changedFields(current ?? create(TaskDefinitionSchema), definition);
  if (changes.length === 0) return { row: task, definition, previous, changes };

  const nextDueAt = changes.includes("cadence") ? firstTime(definition, work.now) : task.nextDueAt;
  const row = {
    ...task,
    name: definition.name,
    revision: task.revision + 1,
    nextDueAt: task.state === TaskState.ACTIVE ? nextDueAt : undefined,
  };
  return { row, definition, previous, changes };
}

/** A new task takes a copy of the defaults, so that changing them later leaves it alone. */
function withDefaults(
  sent: TaskDefinition,
  defaults?: TaskDefaults,
  skipsMode = false,
): TaskDefinition {
  return {
    ...sent,
    providerId: sent.providerId ?? defaults?.providerId,
    modelId: sent.modelId ?? defaults?.modelId,
    workspacePath: sent.workspacePath ?? defaults?.projectPath,
    permissionMode: sent.permissionMode || (skipsMode ? undefined : PermissionMode.ASK),
  };
}

/** Refuses what must not be stored, fills in the owner's zone, and gives "not set" one form. */
function prepare(
  { directory }: Work,
  owner: Owner,
  definition: TaskDefinition,
  current?: TaskDefinition,
): TaskDefinition {
  const { name, instruction, cadence, budget, outputSchema } = definition;
  checkName(name);
  if (!instruction.trim() || instruction.includes("\0")) {
    throw refusal(
      "INVALID_REQUEST",
      "The instruction is blank or holds a NUL character. Say in plain text what the task should do.",
    );
  }
  const credential = findCredential(`${name}\n${instruction}`);
  if (credential) {
    throw refusal(
      "CREDENTIAL_IN_INSTRUCTION",
      `The task seems to hold ${credential}, so it was not saved. Take that out, and sign in to the site in its live view instead.`,
      nextStep("OPEN_LIVE_VIEW"),
    );
  }
  const timeZone = cadence?.timeZone || (directory.find(owner)?.timeZone ?? "");
  const hasCaps = budget && !equals(BudgetSchema, budget, create(BudgetSchema));
  return {
    ...definition,
    ...pinSites(requestedSites(definition, current)),
    cadence: cadence && { ...cadence, timeZone },
    outputSchema: outputSchema === undefined ? undefined : storedForm(outputSchema),
    budget: hasCaps ? budget : undefined,
    permissionMode: definition.permissionMode || undefined,
    thinkingLevel: definition.thinkingLevel || undefined,
  };
}

function firstTime({ cadence }: TaskDefinition, now: Date): Date | undefined {
  return cadence && previewTimes(cadence, now, 1)[0];
}

/** Checking a schema means compiling it. A save is planned twice, and tasks often share a schema. */
const checkedSchemas = new QuickLRU<string, string>({ maxSize: 100 });

function storedForm(schema: string): string {
  const stored = checkedSchemas.get(schema) ?? checkSchema(schema);
  checkedSchemas.set(schema, stored);
  return stored;
}

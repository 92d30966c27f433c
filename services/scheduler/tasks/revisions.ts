import { create, type JsonObject, toJson } from "@bufbuild/protobuf";
import { fromWord } from "#api/enum-words";
import { nextStep } from "#api/next-step";
import { failure } from "#api/refusal";
import { toTimestamp } from "#api/time";
import { ownerOf } from "#directory/directory";
import { Actor, ActorSchema } from "#proto/errand/common/v1/caller";
import {
  type Revision,
  RevisionSchema,
  type TaskDefinition,
  TaskDefinitionSchema,
} from "#proto/errand/task/v1/task";
import { readStored } from "#runtime/database/columns";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { countThatFit, jsonBytesOf } from "#runtime/database/weigh";
import { changedFields } from "#tasks/task-changes";
import type { Work } from "../work.ts";
import { authorOf } from "./instruction-author.ts";
import { RevisionRow } from "./revision-row.ts";
import type { TaskRow } from "./task-row.ts";

/** A revision as it is stored, which may be with fields that this version does not know. */
export interface StoredRevision {
  json?: JsonObject;
  /** Absent if it cannot be read. */
  definition?: TaskDefinition;
  instructionAuthor?: Actor;
}

export const unreadable = failure(
  "TASK_UNREADABLE",
  "The task's stored definition cannot be read. Save it again, then resume it.",
  nextStep("REPLACE_TASK"),
);

export function readDefinition(json: JsonObject | undefined): TaskDefinition | undefined {
  try {
    return json && readStored(TaskDefinitionSchema, json);
  } catch {
    return undefined;
  }
}

type RevisionOfTask = Pick<TaskRow, "id" | "revision">;

export async function findRevision(db: Database, task: RevisionOfTask): Promise<StoredRevision> {
  return (await findRevisions(db, [task])).get(task.id) ?? {};
}

/** The given revision of each task, by the task's id. */
export async function findRevisions(
  db: Database,
  tasks: RevisionOfTask[],
): Promise<Map<string, StoredRevision>> {
  if (tasks.length === 0) return new Map();
  const rows = await sql<{ taskId: string; json: JsonObject; author?: string }>(db)`
    select task_id, definition as json, instruction_author as author from revision join unnest(
      ${tasks.map(({ id }) => id)}::uuid[],
      ${tasks.map(({ revision }) => revision)}::int[]) as wanted (task_id, number)
    using (task_id, number)`;
  return new Map(
    rows.map(({ taskId, json, author }) => {
      const instructionAuthor = author
        ? (fromWord(ActorSchema, author) ?? Actor.UNSPECIFIED)
        : undefined;
      return [taskId, { json, definition: readDefinition(json), instructionAuthor }];
    }),
  );
}

export async function listRevisions(
  db: Database,
  task: TaskRow,
  before = task.revision + 1,
): Promise<Revision[]> {
  const rows = await db.find(
    RevisionRow,
    { taskId: task.id, number: { $lt: before } },
    { orderBy: { number: "desc" }, limit: 20 },
  );
  return rows
    .slice(0, countThatFit(rows.map(jsonBytesOf)))
    .map(({ number, definition: json, createdAt }) =>
      create(RevisionSchema, {
        number,
        definition: readDefinition(json),
        createdAt: toTimestamp(createdAt),
      }),
    );
}

/** Revisions are immutable: the runtime role may only add them. */
export async function addRevisions(
  { tx, now }: Work,
  editor: Actor,
  revisions: { row: TaskRow; definition: TaskDefinition; previous?: StoredRevision }[],
): Promise<void> {
  const rows = revisions.map(({ row, definition, previous = {} }) => ({
    taskId: row.id,
    number: row.revision,
    ...ownerOf(row),
    definition: writeOver(previous, definition),
    instructionAuthor: authorOf(definition.instruction, editor, previous, definition.outputSchema),
    createdAt: now,
  }));
  await tx.insertMany(RevisionRow, rows);
}

/** Replaces only the fields that changed, so what a newer version stored survives an edit. */
function writeOver(previous: StoredRevision, definition: TaskDefinition): JsonObject {
  const json = toJson(TaskDefinitionSchema, definition) as JsonObject;
  if (!previous.definition) return json;
  const changes = changedFields(previous.definition, definition).map((name) => [name, json[name]]);
  return { ...previous.json, ...Object.fromEntries(changes) };
}

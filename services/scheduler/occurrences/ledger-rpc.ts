import type { JsonObject } from "@bufbuild/protobuf";
import type { ServiceImpl } from "@connectrpc/connect";
import { fromWord } from "#api/enum-words";
import { refusalOf } from "#api/refusal";
import { toTimestamp } from "#api/time";
import { type Owner, ownerOf } from "#directory/directory";
import { Actor, ActorSchema } from "#proto/errand/common/v1/caller";
import type { LedgerService } from "#proto/errand/scheduler/v1/ledger_service";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { readDefinition, unreadable } from "../tasks/revisions.ts";
import { isUnderWay } from "./occurrence-row.ts";

interface Row extends Owner {
  id: string;
  taskId: string;
  revision: number;
  dueAt: Date;
  expiresAt: Date;
  nextDueAt?: Date;
  json?: JsonObject;
  author?: string;
}

export function createLedgerRpc(db: Database): ServiceImpl<typeof LedgerService> {
  return {
    async getStartedOccurrences({ occurrenceIds }) {
      const rows = await sql<Row>(db)`
        select id, tenant, principal, task_id, revision, due_at, expires_at,
          (select next_due_at from task where id = occurrence.task_id),
          (select definition from revision
            where task_id = occurrence.task_id and number = occurrence.revision) as json,
          (select instruction_author from revision
            where task_id = occurrence.task_id and number = occurrence.revision) as author
        from occurrence where id = any(${occurrenceIds}::uuid[]) and ${isUnderWay}`;
      return { occurrences: rows.map(toStartedOccurrence) };
    },
  };
}

function toStartedOccurrence(row: Row) {
  const definition = readDefinition(row.json);
  if (!definition) throw refusalOf(unreadable);
  return {
    occurrenceId: row.id,
    caller: { ...ownerOf(row), actor: Actor.SCHEDULER, scopes: definition.requestedScopes },
    taskId: row.taskId,
    definition,
    revision: row.revision,
    instructionAuthor: fromWord(ActorSchema, row.author ?? ""),
    dueAt: toTimestamp(row.dueAt),
    expiresAt: toTimestamp(row.expiresAt),
    nextDueAt: toTimestamp(row.nextDueAt),
  };
}

import { create } from "@bufbuild/protobuf";
import { toTimestamp } from "#api/time";
import { ownerOf } from "#directory/directory";
import { isSiteLimited } from "#policy/site-limit";
import { Actor, type Caller } from "#proto/errand/common/v1/caller";
import {
  type ListRunsRequest,
  type Run,
  RunSchema,
  RunStatus,
} from "#proto/errand/conversation/v1/conversation_service";
import type { Database } from "#runtime/database/database";
import { findPageOfLongRows } from "#runtime/database/paging";
import { fitAnswer } from "./long-answers.ts";
import { RunRow } from "./run-row.ts";
import { runsWithin } from "./site-limit.ts";

export async function findRunRow(db: Database, caller: Caller, id: string) {
  const row = await db.findOne(RunRow, { ...ownerOf(caller), id, ...runsWithin(caller) });
  return row && isShown(caller, row) ? row : undefined;
}

export async function listRuns(
  db: Database,
  caller: Caller,
  { conversationId, page }: ListRunsRequest,
) {
  const where = { ...ownerOf(caller), conversationId, ...runsWithin(caller) };
  const bytes = "octet_length(outcome ->> 'answer')";
  const { rows, nextPageToken } = await findPageOfLongRows(db, RunRow, where, page, bytes);
  return { runs: rows.filter((row) => isShown(caller, row)).map(toRun), nextPageToken };
}

/** For a row that has passed `runsWithin`, which alone decides for a token limited to some sites. */
function isShown(caller: Caller, row: RunRow): boolean {
  return isSiteLimited(caller) || mayRead(caller, row);
}

/** An owner reads every run, in a paired chat too. Other tokens read those that they started, and a delegate a task's too. */
export function mayRead({ actor, tokenId }: Caller, { seed }: RunRow): boolean {
  if (actor === Actor.OWNER || actor === Actor.CHAT || !seed || seed.caller?.tokenId === tokenId)
    return true;
  return actor === Actor.DELEGATE && seed.caller?.actor === Actor.SCHEDULER;
}

/** A run that is still in the queue has no seed, and so only an id and a status. */
export function toRun(row: RunRow): Run {
  return create(RunSchema, {
    id: row.id,
    conversationId: row.conversationId,
    actor: row.seed?.caller?.actor,
    prompt: row.seed?.prompt,
    followHandle: row.seed?.followHandle,
    followCandidates: row.seed?.followCandidates,
    status: row.status,
    wait: row.status === RunStatus.WAITING ? row.wait : undefined,
    outcome: row.finishedAt &&
      row.outcome && { ...row.outcome, answer: fitAnswer(row.outcome.answer) },
    createdAt: toTimestamp(row.createdAt),
    finishedAt: toTimestamp(row.finishedAt),
  });
}

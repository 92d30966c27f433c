import { create } from "@bufbuild/protobuf";
import { timestampDate } from "@bufbuild/protobuf/wkt";
import { assertDefined } from "#api/assert-defined";
import { ownerOf } from "#directory/directory";
import { Actor } from "#proto/errand/common/v1/caller";
import { type PermissionMode, ReportMode } from "#proto/errand/common/v1/execution";
import { type Seed, SeedSchema } from "#proto/errand/consent/v1/authority_service";
import type { StartedOccurrence } from "#proto/errand/scheduler/v1/ledger_service";
import type { Database } from "#runtime/database/database";
import { insertRows, insertUnlessKnown } from "#runtime/database/insert";
import { withDefaultCaps } from "#tasks/budget";
import { siteIdsOf } from "#tasks/sites";
import type { Consent } from "../consent.ts";
import { newRunRow, RunRow } from "../runs/run-row.ts";
import { bindingOf, ConversationRow } from "./conversation-row.ts";
import { findDefaultMode } from "./default-mode.ts";
import { sourcesOfPreviousAnswer } from "./previous-answer.ts";

/**
 * Opens occurrences' runs, and their conversations, on the scheduler's word alone. The run-worker
 * gives only the ids, so an event that the scheduler never sent opens nothing, and is left out.
 */
export async function openOccurrences({ db, ledger }: Consent, ids: string[]): Promise<RunRow[]> {
  if (ids.length === 0) return [];
  const { occurrences } = await ledger.getStartedOccurrences({ occurrenceIds: ids });
  if (occurrences.length === 0) return [];
  const runs = await Promise.all(occurrences.map((started) => runOf(db, started)));
  const opened = await db.transactional((tx) => insertNew(tx, runs));
  // Another attempt opened the others first.
  return opened.length === runs.length ? opened : db.find(RunRow, ids);
}

async function runOf(db: Database, started: StartedOccurrence): Promise<RunRow> {
  const { cadence, permissionMode } = assertDefined(started.definition);
  // A task that runs unattended never inherits a mode.
  const mode =
    permissionMode ||
    (cadence ? undefined : await findDefaultMode(db, assertDefined(started.caller)));
  const nextDueAt = started.nextDueAt && timestampDate(started.nextDueAt);
  return newRunRow(seedOf(started, mode), new Date(), nextDueAt);
}

async function insertNew(tx: Database, runs: RunRow[]): Promise<RunRow[]> {
  const opened = await insertUnlessKnown(tx, RunRow, runs);
  const sources = await Promise.all(opened.map((run) => sourcesOfPreviousAnswer(tx, run)));
  await insertRows(
    tx,
    ConversationRow,
    opened.map(({ id, seed, createdAt, ...run }, index) => ({
      id,
      ...ownerOf(run),
      ...bindingOf(seed),
      title: assertDefined(seed.task).name,
      taskId: assertDefined(seed.task).id,
      sourcesRead: sources[index],
      lastRunId: id,
      createdAt,
      activeAt: createdAt,
    })),
  );
  return opened;
}

export function seedOf(
  started: StartedOccurrence,
  permissionMode: PermissionMode | undefined,
): Seed {
  const definition = assertDefined(started.definition);
  const browserProfileIds = siteIdsOf(definition).map((id) => id.toLowerCase());
  return create(SeedSchema, {
    runId: started.occurrenceId,
    conversationId: started.occurrenceId,
    // Whatever the scheduler says, its runs are never the owner's own.
    caller: { ...assertDefined(started.caller), actor: Actor.SCHEDULER },
    prompt: definition.instruction,
    ...bindingOf({ ...definition, browserProfileIds, permissionMode }),
    budget: withDefaultCaps(definition.budget),
    expiresAt: started.expiresAt,
    task: {
      id: started.taskId,
      name: definition.name,
      revision: started.revision,
      dueAt: started.dueAt,
      timeZone: definition.cadence?.timeZone,
      report: definition.report || ReportMode.NEW,
      items: definition.items,
      outputSchema: definition.outputSchema,
      notify: definition.notify,
      channels: definition.channels,
      instructionAuthor: started.instructionAuthor,
    },
  });
}

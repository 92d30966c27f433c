import { toJson, toJsonString } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { toWord } from "#api/enum-words";
import { nextStep } from "#api/next-step";
import { failure } from "#api/refusal";
import type { Owner } from "#directory/directory";
import { UsageSchema } from "#proto/errand/common/v1/execution";
import { FailureSchema, MissingSourceSchema } from "#proto/errand/common/v1/failure";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import type { RunEnded } from "#proto/errand/event/v1/event";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { OccurrenceStatus, OccurrenceStatusSchema } from "#proto/errand/task/v1/task";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { databaseTime } from "#runtime/database/trusted-time";
import { limitFaults, type TryOrGiveUp } from "#runtime/faults";
import type { Runtime } from "#runtime/service";
import { notify } from "../notify.ts";
import { type LockedTask, readLocked } from "../tasks/locked-task.ts";
import { noFailures, TaskRow } from "../tasks/task-row.ts";
import type { Transact, Work } from "../work.ts";
import { countFailures } from "./count-failures.ts";
import { isUnderWay, OccurrenceRow } from "./occurrence-row.ts";

type Ending = Pick<OccurrenceRow, "id" | "status" | "failure" | "usage" | "missingSources"> & {
  nothingNew?: boolean;
};

const statuses = new Map([
  [RunStatus.SUCCEEDED, OccurrenceStatus.SUCCEEDED],
  [RunStatus.CANCELLED, OccurrenceStatus.CANCELLED],
]);

/** A live run-worker ends an expired run itself, and can say more about it, so it goes first. */
const workerHeadStartMs = 5000;
const sweepMs = 5000;
const sweepSize = 100;

const expired = failure(
  "RUN_EXPIRED",
  "The run had not ended by its expiry. Check that all of Errand is running, or give the task a longer expiry.",
  nextStep("EXTEND_EXPIRY"),
);

/** An occurrence ends once. An outcome that comes after that adds only what the run used. */
export async function recordOutcomes(work: Work, events: RunEnded[]): Promise<void> {
  const endings = events.map(({ runId, outcome }) => {
    const { status, ...rest } = assertDefined(outcome);
    return {
      ...rest,
      id: runId.toLowerCase(),
      status: statuses.get(status) ?? OccurrenceStatus.FAILED,
    };
  });
  const ended = await endOccurrences(work, endings);
  for (const { id, usage } of endings) {
    if (usage && !ended.has(id))
      await work.tx.nativeUpdate(OccurrenceRow, { id, usage: null }, { usage });
  }
}

/** Fails the occurrences whose outcome never came, so that their tasks can run again. */
export function startClosingExpired({ db, log, loop }: Runtime, transact: Transact): void {
  const tryOrGiveUp = limitFaults(log, "closing an expired occurrence");
  loop("closing expired occurrences", () => closeExpired(db, transact, tryOrGiveUp));
}

async function closeExpired(
  db: Database,
  transact: Transact,
  tryOrGiveUp: TryOrGiveUp,
): Promise<number> {
  const now = await databaseTime(db);
  const overdue = await db.find(
    OccurrenceRow,
    {
      status: OccurrenceStatus.STARTED,
      expiresAt: { $lt: new Date(now.getTime() - workerHeadStartMs) },
    },
    // Only the ids, since reading one corrupt row would fail the whole sweep.
    { fields: ["id"], limit: sweepSize },
  );
  let closed = 0;
  for (const { id } of overdue) {
    const close = async (work: Work) => {
      const ending = { id, status: OccurrenceStatus.FAILED, failure: expired };
      const task = (await endOccurrences(work, [ending])).get(id);
      if (task) notify(work, [{ id, task, kind: NoticeKind.FAILURE, failure: expired }]);
    };
    const giveUp = () => transact((work) => closeWithoutAccounting(work, id));
    if (await tryOrGiveUp(id, () => transact(close), giveUp)) closed++;
  }
  return closed === sweepSize ? 0 : sweepMs;
}

/** For when the task's accounting keeps failing: an occurrence that stayed open would stop the task for good. */
async function closeWithoutAccounting(work: Work, id: string): Promise<void> {
  const [task] = await sql<Owner & { id: string; name: string }>(work.tx)`
    update occurrence set status = 'failed', finished_at = ${work.now},
      failure = ${toJsonString(FailureSchema, expired)}
    from task where occurrence.id = ${id} and occurrence.status = 'started' and task.id = occurrence.task_id
    returning task.id, task.tenant, task.principal, task.name`;
  if (task) notify(work, [{ id, task, kind: NoticeKind.FAILURE, failure: expired }]);
}

/** Returns the task of each occurrence that ended, by its id: not of one that is unknown or had ended already. */
async function endOccurrences(work: Work, given: Ending[]): Promise<Map<string, LockedTask>> {
  const { tx } = work;
  const endings = given.filter(
    ({ id }, index) => index === given.findIndex((one) => one.id === id),
  );
  const locked = await sql<{ id: string }>(tx)`
    select id from task
    where id = any(array(
      select task_id from occurrence where id = any(${endings.map(({ id }) => id)}::uuid[])))
    order by id for update`;
  const tasks = new Map((await readLocked(tx, locked)).map((task) => [task.id, task]));
  const taskIds = await writeEndings(work, endings);
  const ended = endings.flatMap((row) => {
    const task = tasks.get(taskIds.get(row.id) ?? "");
    return task ? { task, row } : [];
  });
  for (const { task, row } of ended) {
    if (task.heldUntil) await tx.nativeUpdate(TaskRow, task.id, { heldUntil: null });
    if (row.status === OccurrenceStatus.SUCCEEDED && task.failuresInARow > 0) {
      await tx.nativeUpdate(TaskRow, task.id, noFailures);
    }
  }
  await countFailures(work, ended);
  return new Map(ended.map(({ task, row }) => [row.id, task]));
}

/** Returns the task's id for each occurrence that was under way. */
async function writeEndings({ tx, now }: Work, endings: Ending[]): Promise<Map<string, string>> {
  const given = endings.map(
    ({ id, status, failure, usage, nothingNew = false, missingSources }) => ({
      id,
      status: toWord(OccurrenceStatusSchema, status),
      failure: failure && toJson(FailureSchema, failure),
      usage: usage && toJson(UsageSchema, usage),
      quiet: nothingNew,
      missing: missingSources?.map((source) => toJson(MissingSourceSchema, source)),
    }),
  );
  const rows = await sql<{ id: string; taskId: string }>(tx)`
    update occurrence set finished_at = ${now},
      (status, failure, usage, nothing_new, missing_sources) =
        (given.status, given.failure, given.usage, quiet, nullif(missing, '[]'))
    from jsonb_to_recordset(${JSON.stringify(given)})
      as given (id uuid, status text, failure jsonb, usage jsonb, quiet boolean, missing jsonb)
    where occurrence.id = given.id and occurrence.id = any(${endings.map(({ id }) => id)}::uuid[])
      and ${isUnderWay}
    returning occurrence.id, task_id`;
  return new Map(rows.map(({ id, taskId }) => [id, taskId]));
}

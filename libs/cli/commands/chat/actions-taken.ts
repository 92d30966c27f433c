import { setTimeout as sleep } from "node:timers/promises";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { allPages } from "#api/all-pages";
import type { ErrandClient } from "#api/client";
import { tolerate } from "#api/refusal";
import { retry } from "#api/retry";
import { type Run, RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { describeActionTaken, isActionTaken } from "#wording/action-taken";

/** An action that was under way when its run stopped has its result recorded a moment later. */
const patienceMs = 10_000;
const lookAgainMs = 250;

/**
 * What runs of one conversation did on pages before they were stopped or failed, by the run's id.
 * Only an owner may read that record.
 */
export async function findActionsTaken(
  client: ErrandClient,
  runs: Run[],
): Promise<Map<string, string[]>> {
  const stopped = runs.filter(
    ({ finishedAt, conversationId, status }) =>
      finishedAt && conversationId && status !== RunStatus.SUCCEEDED,
  );
  const [first, second] = stopped;
  if (!first) return new Map();
  const filter = { conversationId: first.conversationId, runId: second ? undefined : first.id };
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const entries = await allPages(
      (page) => retry(() => client.approvals.listAudit({ ...filter, page })),
      ({ entries }) => entries,
    ).catch(tolerate("OWNER_REQUIRED"));
    const actions = entries?.filter(isActionTaken).toReversed() ?? [];
    const found = stopped.map((run) => ({
      run,
      taken: actions.filter(({ runId }) => runId === run.id),
    }));
    const isSettled = found.every(
      ({ run, taken }) => taken.every(({ result }) => result) || !mayYetRecord(run),
    );
    if (isSettled || Date.now() > deadline)
      return new Map(found.map(({ run, taken }) => [run.id, taken.map(describeActionTaken)]));
    await sleep(lookAgainMs);
  }
}

function mayYetRecord({ finishedAt }: Run): boolean {
  return finishedAt !== undefined && Date.now() < timestampMs(finishedAt) + patienceMs;
}

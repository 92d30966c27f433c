import { create } from "@bufbuild/protobuf";
import { failureOf, hasReason, refusalOf } from "#api/refusal";
import {
  type Outcome,
  OutcomeSchema,
  RunStatus,
} from "#proto/errand/conversation/v1/conversation_service";
import { batched } from "#runtime/batched";
import { isOutage, maxFaults } from "#runtime/faults";
import { traceWait } from "#runtime/telemetry/trace";
import { followAdapter } from "#sites/adapter";
import { runAgent } from "../agent/agent-loop.ts";
import { type Claim, ClaimLost } from "../agent/claim.ts";
import type { Attempt } from "../agent/run-context.ts";
import type { Answer } from "../agent/tool.ts";
import { Transcript } from "../agent/transcript.ts";
import { approvalWait, isWait, type Wait } from "../agent/wait.ts";
import { openDigest } from "../digest/digest-model.ts";
import { countOutcome } from "../metrics.ts";
import { NoRoomUnderCap } from "../models/spend/cap-queue.ts";
import { noticeOfSignInWait, raiseNotices } from "../notices/raise-notices.ts";
import { carryOutFollow } from "../tools/site/acting/carry-out-follow.ts";
import { missingSourcesOf } from "../tools/site/missing-sources.ts";
import { makeToolbox } from "../tools/toolbox.ts";
import type { Worker } from "../worker.ts";
import { abandonRun } from "./abandon-run.ts";
import { type Ending, finishRuns } from "./finish-runs.ts";
import { type Opened, openRuns } from "./open-runs.ts";
import { type Claimed, countFault, putBack } from "./queue.ts";
import { outageWait, secondsToRest, signInWait, withCause } from "./waits.ts";

/** The most that consent opens in one call, and the most that it closes. */
const opensAtOnce = 32;
const endsAtOnce = 64;
/** Ending a batch costs four services about the same whatever its size. A lone run does not wait. */
const endsApartMs = 80;

/**
 * Returns what takes a claimed run as far as it will go: to its end, to a wait, or back to the queue.
 * That calls `freeSlot` once the run has its outcome, and says whether the run is ready to be claimed again.
 */
export function createAttempts(worker: Worker) {
  const { db, log } = worker;
  const open = batched(opensAtOnce, (claims: Claimed[]) => openRuns(worker, claims));
  const finish = batched(
    endsAtOnce,
    (endings: Ending[]) => finishRuns(worker, endings),
    endsApartMs,
  );

  async function attempt(claim: Claimed, signal: AbortSignal, freeSlot: () => void) {
    const opened = await open(claim);
    if (!opened) return false;
    const { seed, earlier, waitingUntil, closed } = opened;
    if (claim.attempt === 1) traceWait(claim.id, "queue", claim.createdAt);
    worker.signals.send(claim.id);
    if (waitingUntil && !closed && !earlier?.outcome)
      return startWait(worker, claim, opened, approvalWait);
    const transcript = await Transcript.load(worker, claim);
    const outcome =
      earlier?.outcome ?? (await work({ worker, claim, seed, transcript, signal }, opened));
    if (isWait(outcome)) return startWait(worker, claim, opened, outcome);
    freeSlot();
    const usedTools = transcript.toolSteps().length > 0;
    if (!(await finish({ ...claim, seed, outcome, usedTools }))) throw new ClaimLost();
    countOutcome(outcome);
    // A watch's unchanged checks would fill the log, and push out what matters.
    const level = outcome.nothingNew && !outcome.usage?.steps ? "debug" : "info";
    log[level]({ runId: claim.id, reason: outcome.failure?.reason }, "run ended");
    return false;
  }

  async function recover(claim: Claimed, signal: AbortSignal, err: unknown): Promise<boolean> {
    if (signal.aborted) return putBack(db, claim, 0);
    if (awaitsTurn(err)) return putBack(db, claim, 1);
    if (!mayPass(err) && (await countFault(db, claim)) >= maxFaults) {
      log.error({ err, runId: claim.id }, "gave a run up");
      await abandonRun(worker, claim);
      return false;
    }
    log.warn({ err, runId: claim.id }, "a run will be tried again");
    return putBack(db, claim, Math.min(claim.attempt, 30));
  }

  return async (claim: Claimed, signal: AbortSignal, freeSlot: () => void): Promise<boolean> => {
    const isReadyAgain = await attempt(claim, signal, freeSlot).catch((err: unknown) =>
      recover(claim, signal, err),
    );
    worker.signals.send(claim.id);
    return isReadyAgain;
  };
}

async function startWait(
  { db, log, commit, consent }: Worker,
  claim: Claim,
  { seed, waitingUntil, earlier }: Opened,
  wait: Wait,
) {
  const { reason } = wait.cause;
  const isNew = reason !== earlier?.wait?.reason;
  if (isNew && wait.waitsFor === "sign-in")
    await commit((tx, emit) => raiseNotices(tx, emit, [noticeOfSignInWait(seed, wait.cause)]));
  const endsAt =
    wait.waitsFor === "approval"
      ? (waitingUntil ?? (await consent.getApprovalDeadline({ runId: claim.id })).deadline)
      : seed.expiresAt;
  if (isNew) log.info({ reason }, "run waits");
  return putBack(db, claim, secondsToRest(wait, claim.attempt, endsAt, Date.now()), wait);
}

/** Throws only for trouble that may pass. Any other ends the run as failed. */
async function work(attempt: Attempt, { closed, earlier }: Opened): Promise<Outcome | Wait> {
  const { worker, claim, seed, transcript, signal } = attempt;
  const stepsBefore = transcript.steps.length;
  const account = () => ({
    usage: transcript.usage(),
    missingSources: missingSourcesOf(transcript.toolSteps()),
  });
  try {
    if (closed) throw refusalOf(closed);
    const result = await carryOut(attempt);
    if (isWait(result)) return result;
    return create(OutcomeSchema, {
      status: RunStatus.SUCCEEDED,
      ...result,
      ...account(),
    });
  } catch (err) {
    if (signal.aborted) throw err;
    const outage = outageWait(err);
    if (outage) {
      worker.log.warn({ err, runId: claim.id }, "a run will be tried again");
      return outage;
    }
    if (mayPass(err)) throw err;
    const isStuck = transcript.steps.length === stepsBefore;
    const failure = withCause(failureOf(err), isStuck ? earlier?.wait : undefined);
    if (failure.reason === "INTERNAL") worker.log.error({ err, runId: claim.id }, "a run crashed");
    const status = failure.reason === "RUN_CANCELLED" ? RunStatus.CANCELLED : RunStatus.FAILED;
    return signInWait(seed, err) ?? create(OutcomeSchema, { status, failure, ...account() });
  }
}

async function carryOut(attempt: Attempt): Promise<Answer | Wait> {
  const { followCandidates, followHandle, chat } = attempt.seed;
  const handle = followHandle || chat?.followHandle;
  if (followCandidates.length > 0) return { answer: askWhichOne(followCandidates) };
  if (handle) return carryOutFollow(attempt, handle);
  return runAgent(attempt, { makeToolbox, openBuiltinModel: openDigest });
}

/** An ambiguous follow request needs no model, and a model might guess. */
function askWhichOne(handles: string[]): string {
  const choices = handles.map(
    (handle) => `- [@${handle.replaceAll("_", "\\_")}](${followAdapter.profileUrlOf(handle)})`,
  );
  return `I followed nobody, because it is not clear whom you mean:\n\n${choices.join("\n")}\n\nReply \`Follow @${handles[0]}\`, or with another handle.`;
}

function awaitsTurn(error: unknown): boolean {
  return error instanceof NoRoomUnderCap || hasReason(error, "PROFILE_BUSY");
}

function mayPass(error: unknown): boolean {
  return (
    error instanceof ClaimLost ||
    isOutage(error) ||
    hasReason(error, "LEASE_LOST") ||
    awaitsTurn(error)
  );
}

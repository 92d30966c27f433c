import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { failure, failureOf, hasReason } from "#api/refusal";
import { Actor } from "#proto/errand/common/v1/caller";
import type { Failure } from "#proto/errand/common/v1/failure";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import type { Wait } from "../agent/wait.ts";

export const longestRestSeconds = 60;

/** An owner is there to sign in, so their run waits for it. Any other run fails. */
export function signInWait(seed: Seed, error: unknown): Wait | undefined {
  if (
    seed.caller?.actor !== Actor.OWNER ||
    !hasReason(error, "SIGN_IN_NEEDED", "PROFILE_NOT_READY")
  )
    return undefined;
  const { message, nextStep } = failureOf(error);
  return { waitsFor: "sign-in", cause: failure("SIGN_IN_NEEDED", message, nextStep) };
}

/** A provider, the network or a part of Errand that is down is tried again, ever less often, until the run expires. */
export function outageWait(error: unknown): Wait | undefined {
  if (!hasReason(error, "MODEL_UNREACHABLE", "SERVICE_UNAVAILABLE")) return undefined;
  return { waitsFor: "recovery", cause: failureOf(error) };
}

/**
 * How long a waiting run rests before it looks again, which is never past the wait's end. An approval or
 * a sign-in wakes it by an event, so for those this is only a backstop. Nothing announces a recovery.
 */
export function secondsToRest(
  { waitsFor }: Wait,
  attempt: number,
  endsAt: Timestamp | undefined,
  nowMs: number,
): number {
  const longest = waitsFor === "recovery" ? Math.min(attempt, 30) : longestRestSeconds;
  const left = endsAt ? (timestampMs(endsAt) - nowMs) / 1000 : 0;
  return Math.max(0, Math.min(longest, left));
}

/** A run whose time ran out while it waited says what it was waiting for. */
export function withCause(ending: Failure, wait: Failure | undefined): Failure {
  const isOutOfTime = ending.reason === "RUN_EXPIRED" || ending.reason === "WORK_TIME_LIMIT";
  if (!isOutOfTime || !wait || wait.reason === "APPROVAL_NEEDED") return ending;
  return {
    ...ending,
    message: `The run's time ran out while it waited: ${wait.message}`,
    nextStep: wait.nextStep,
  };
}

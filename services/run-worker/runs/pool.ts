import { traceRun } from "#runtime/telemetry/trace";
import { ClaimLost, isSameClaim } from "../agent/claim.ts";
import type { Worker } from "../worker.ts";
import { createAttempts } from "./attempt-run.ts";
import { createClaimer, type Held } from "./claimer.ts";
import { type Claimed, type ReadyRuns, renewClaims } from "./queue.ts";

/** Keeps the worker's slots busy and their leases alive. */
export function startPool(worker: Worker) {
  const { log, settings } = worker;
  const attempts = new Set<Held>();
  const attemptRun = createAttempts(worker);
  const claimer = createClaimer(worker);

  function begin(claim: Claimed): void {
    const controller = new AbortController();
    function freeSlot(): void {
      held.isEnding = true;
      claiming.wake();
    }
    const done = traceRun(claim.id, "attempt", { "errand.attempt": claim.attempt }, () =>
      attemptRun(claim, controller.signal, freeSlot),
    )
      .then((isReadyAgain) => {
        if (isReadyAgain) claimer.expect([{ ...claim, count: 1 }]);
      })
      .catch((err: unknown) => log.warn({ err, runId: claim.id }, "left a run to its lease's end"))
      .finally(() => {
        attempts.delete(held);
        claiming.wake();
      });
    const held = { ...claim, controller, isEnding: false, done };
    attempts.add(held);
  }

  // Registered before the loops, so that it runs after they have stopped claiming.
  worker.onStop(() => {
    for (const { controller } of attempts) controller.abort(new ClaimLost());
    return Promise.all([...attempts].map(({ done }) => done));
  });

  const renewing = worker.loop("renewing leases", async () => {
    if (attempts.size > 0) await renew(worker, [...attempts]);
    return (settings.ERRAND_TAKEOVER_SECONDS * 1000) / 3;
  });

  const claiming = worker.loop("claiming runs", async () => {
    const { claims, restMs } = await claimer.claim(attempts);
    for (const claim of claims) begin(claim);
    return restMs;
  });

  return {
    /** After an event: claims what is ready, and looks at those of its runs that are at work here. */
    wake(ready: ReadyRuns[], runs: { id: string }[] = []): void {
      claimer.expect(ready);
      claiming.wake();
      if (runs.some(({ id }) => [...attempts].some((held) => held.id === id))) renewing.wake();
    },
  };
}

/** Stops each attempt that has lost its lease, or whose run consent has closed. The next attempt ends such a run. */
async function renew({ db, settings, consent }: Worker, attempts: Held[]): Promise<void> {
  const kept = await renewClaims(db, attempts, settings.ERRAND_TAKEOVER_SECONDS);
  for (const held of attempts) {
    const { id, controller } = held;
    const row = kept.find(isSameClaim(held));
    if (!row) controller.abort(new ClaimLost());
    if (!row?.woken) continue;
    // Not awaited, so that a slow answer holds up no renewal. If there is none, the next renewal asks again.
    consent.isRunClosed({ runId: id }).then(
      ({ closed }) => closed && controller.abort(new ClaimLost()),
      () => {},
    );
  }
}

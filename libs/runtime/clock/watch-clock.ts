import { recordReading } from "../database/trusted-time.ts";
import type { Runtime } from "../service.ts";
import type { Repair } from "./repairs.ts";

/** What a service has stored that a wrong clock can spoil. */
export interface ClockRepairs {
  /** Of what must come soon, or end soon. They run at every reading, so they look at few rows. */
  waits: Repair[];
  /** Of history. They run at a start and after a step back, and never while the clock itself is in doubt. */
  records?: Repair[];
}

const readEveryMs = 15_000;
/** The second finds the rows that were locked during the first, or were still on their way in an event. */
const recordPasses = 2;
const leastStepMs = 30_000;
/** A clock before this is one that has lost its battery. Next to it, every stored time would look wrong. */
const earliestTime = new Date("2026-01-01");

/** Keeps the service's trusted time, and undoes what a clock that was ahead has left in its rows. */
export function watchClock(runtime: Runtime, { waits, records = [] }: ClockRepairs): void {
  const { db, log } = runtime;
  let last: { readAt: Date; monotonicMs: number } | undefined;
  let recordPassesLeft = recordPasses;

  async function repair(repairs: Repair[]): Promise<void> {
    let rows = 0;
    for (const one of repairs) rows += await one(db);
    if (rows > 0) log.warn({ rows }, "the clock was set back, so stored times were put right");
  }

  const loop = runtime.loop("watching the clock", async () => {
    const monotonicMs = performance.now();
    const { readAt, trustedAt } = await recordReading(db, last && monotonicMs - last.monotonicMs);
    if (last && readAt < last.readAt) recordPassesLeft = recordPasses;
    last = { readAt, monotonicMs };
    if (readAt < earliestTime) return readEveryMs;
    await repair(waits);
    if (recordPassesLeft > 0 && readAt >= trustedAt) {
      await repair(records);
      recordPassesLeft--;
    }
    return readEveryMs;
  });
  runtime.onStop(onStep(loop.wake));
}

/** Calls `notice` when this machine's clock has stepped, since it may be back before the next reading. */
function onStep(notice: () => void): () => void {
  const offset = () => Date.now() - performance.now();
  let lastOffset = offset();
  const timer = setInterval(() => {
    if (Math.abs(offset() - lastOffset) > leastStepMs) notice();
    lastOffset = offset();
  }, 1000);
  return () => clearInterval(timer);
}

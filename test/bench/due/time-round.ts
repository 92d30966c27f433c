// One stopwatch for every side. It goes by what another connection can read, which is what has been committed.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { cpuSecondsOf, processTree } from "#test/processes";
import { databaseUrl } from "../../../deploy/errand/local/postgres.ts";

const patienceMs = 240_000;

/**
 * Times from `dueAt` until `queued`, and then `stored`, has `count` rows. Each is what follows FROM in a query.
 * The CPU time is that of `pids` and their children.
 */
export async function timeRound({ home, port, pids, dueAt, count, queued, stored }) {
  const client = new pg.Client(databaseUrl(home, port, "admin"));
  await client.connect();
  const cpuSeconds = () =>
    pids.flatMap(processTree).reduce((sum, pid) => sum + cpuSecondsOf(pid), 0);

  /** Counting takes CPU from the work, so the pauses grow. They add at most 1% or 10 ms to a time. */
  async function msUntilFull(rows) {
    for (;;) {
      const [{ found }] = (await client.query(`select count(*)::int as found from ${rows}`)).rows;
      const ms = Date.now() - dueAt.getTime();
      if (found >= count) return ms;
      if (ms > patienceMs) throw new Error(`Only ${found} of ${count} came to ${rows}.`);
      await sleep(Math.max(10, ms / 100));
    }
  }

  try {
    if (Date.now() > dueAt.getTime())
      throw new Error("The schedules were not ready by the due time.");
    await sleep(dueAt.getTime() - Date.now());
    const before = cpuSeconds();
    const queuedMs = await msUntilFull(queued);
    const storedMs = await msUntilFull(stored);
    return { queuedMs, storedMs, cpuSeconds: cpuSeconds() - before };
  } finally {
    await client.end();
  }
}

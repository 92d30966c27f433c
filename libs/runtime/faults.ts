// An outage passes, so work that meets one is tried for as long as it lasts. A fault is any other unexpected
// error. It may come from a bug or from damaged data, and may never pass, so its work is tried only a few times.
import QuickLRU from "quick-lru";
import { failureOf } from "#api/refusal";
import { explainDatabaseError } from "./database/errors.ts";
import type { Log } from "./log.ts";

export const maxFaults = 8;
/** Tries can come in quick succession, and a fault of a moment must end nothing. */
const leastPatienceMs = 20_000;

/** Whether the database or another service is away. */
export function isOutage(error: unknown): boolean {
  return (explainDatabaseError(error) ?? failureOf(error)).reason === "SERVICE_UNAVAILABLE";
}

/**
 * Makes one try at a piece of work that comes again, known by `id`. When it has met too many faults,
 * `giveUp` is called in its place. Says whether either was done, and throws only for an outage.
 */
export type TryOrGiveUp = (
  id: string,
  work: () => Promise<unknown>,
  giveUp: () => Promise<unknown>,
) => Promise<boolean>;

/** `what` names the work in the log. The count of faults is this process's own. */
export function limitFaults(log: Log, what: string): TryOrGiveUp {
  const faults = new QuickLRU<string, { count: number; since: number }>({ maxSize: 10_000 });

  async function succeeds(id: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      faults.delete(id);
      return true;
    } catch (err) {
      if (isOutage(err)) throw err;
      log.warn({ err, id }, `${what} met a fault`);
      return false;
    }
  }

  return async (id, work, giveUp) => {
    if (await succeeds(id, work)) return true;
    const { count, since } = faults.get(id) ?? { count: 0, since: performance.now() };
    faults.set(id, { count: count + 1, since });
    if (count + 1 < maxFaults || performance.now() - since < leastPatienceMs) return false;
    log.error({ id }, `gave up ${what}`);
    return succeeds(id, giveUp);
  };
}

import { failure } from "#api/refusal";
import type { Failure } from "#proto/errand/common/v1/failure";

/**
 * A lost or refused connection, a login that is refused while passwords change, a server that is read-only in a
 * failover, a transaction that was ended for idling, a timeout or a conflict, and the network's own.
 */
const passing =
  /^(08|53|57|28|25006|25P03|40001|40P01|55P03|ECONN|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)/;

const diskFull = "53100";

/** The driver and the pool give these no code. */
function isLostConnection(error: unknown): boolean {
  const endings =
    /(Connection terminated( unexpectedly)?|Connection ended unexpectedly|is not queryable|timeout expired)$/;
  // The second is what a statement gets in a transaction whose BEGIN was lost.
  const fromPool =
    /^Knex: Timeout acquiring|Transaction query already complete, run with \S+ for more info$/;
  return error instanceof Error && (endings.test(error.message) || fromPool.test(error.message));
}

/** The database errors that are the request's fault, or that pass by themselves. */
export function explainDatabaseError(error: unknown): Failure | undefined {
  const code = error instanceof Error && "code" in error ? String(error.code ?? "") : "";
  // A NUL in a bound value, in JSON, and in a value that MikroORM wrote into the statement.
  if (["22021", "22P05", "08P01"].includes(code)) {
    return failure("INVALID_REQUEST", "The text holds a NUL character. Remove it and try again.");
  }
  if (code === diskFull) {
    return failure("SERVICE_UNAVAILABLE", "The database's disk is full. Make room, and try again.");
  }
  if (passing.test(code) || (!code && isLostConnection(error))) {
    return failure("SERVICE_UNAVAILABLE", "The database did not answer. Try again in a moment.");
  }
  return undefined;
}

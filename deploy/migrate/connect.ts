import pg from "pg";
import { readDatabaseUrl } from "#runtime/database/connection";

/** One connection, for as long as `work` takes. */
export async function withConnection<Result>(
  databaseUrl: string,
  work: (db: pg.Client) => Promise<Result>,
): Promise<Result> {
  const { url, ssl } = readDatabaseUrl(databaseUrl);
  const db = new pg.Client({ connectionString: url, ssl, connectionTimeoutMillis: 30_000 });
  // A lost connection also fails the next query, which is what gets reported.
  db.on("error", () => {});
  await db.connect();
  try {
    return await work(db);
  } finally {
    await db.end();
  }
}

/**
 * `withConnection`, while no other job holds this lock. The lock is a transaction's, on a connection
 * of its own: behind a pooler, a session's lock would stay on a connection that others are then given.
 */
export function withLock<Result>(
  databaseUrl: string,
  name: string,
  work: (db: pg.Client) => Promise<Result>,
): Promise<Result> {
  return withConnection(databaseUrl, async (holder) => {
    await holder.query("begin; set local idle_in_transaction_session_timeout = 0");
    await holder.query("select pg_advisory_xact_lock(hashtext($1))", [name]);
    return withConnection(databaseUrl, work).finally(() => holder.query("rollback"));
  });
}

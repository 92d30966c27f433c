import { type EntityManager, type EntitySchema, MikroORM } from "@mikro-orm/postgresql";
import type { Log } from "../log.ts";
import { waitFor } from "../wait-for.ts";
import { checkRole } from "./check-role.ts";
import { readDatabaseUrl } from "./connection.ts";
import { limitSilence } from "./silence.ts";

/** The pool, or one transaction. It keeps no identity map: rows are plain values, saved explicitly. */
export type Database = EntityManager;

/** Connects as a service's runtime role, whose search path is the service's own schema. */
export async function openDatabase(
  databaseUrl: string,
  entities: EntitySchema[],
  log: Log,
): Promise<Database> {
  const { url, ssl } = readDatabaseUrl(databaseUrl);
  // `init` would compare versions with the working folder's package.json, and misreads its own in a bundle.
  const orm = MikroORM.initSync({
    clientUrl: url,
    entities,
    ensureDatabase: false,
    disableIdentityMap: true,
    forceUndefined: true,
    pool: {
      afterCreate: limitSilence,
      min: 1,
      max: 10,
      idleTimeoutMillis: 10_000,
      reapIntervalMillis: 5000,
    },
    logger: (message) => log.debug(message),
    driverOptions: {
      connection: { ssl, connectionTimeoutMillis: 10_000 },
      acquireConnectionTimeout: 30_000,
      // Without this, a failed query's message holds its bound values.
      compileSqlOnError: false,
      log: { warn: (message: unknown) => log.warn(String(message)) },
    },
  });
  await orm.connect();
  const [session] = await waitFor(log, "PostgreSQL", () => orm.em.execute("select session_user"));
  checkRole(url, session?.session_user);
  return orm.em.fork();
}

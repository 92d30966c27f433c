import { type EntityManager, type EntitySchema, MikroORM } from "@mikro-orm/postgresql";
import { refusal } from "#api/refusal";
import type { Log } from "../log.ts";
import { waitFor } from "../wait-for.ts";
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

/** A pooler can be set to log everyone in as one role, which would undo the walls between services. */
function checkRole(url: string, role: string): void {
  const asked = decodeURIComponent(new URL(url).username);
  // Some hosted poolers want their own suffix after the role's name.
  if (asked === "" || asked.startsWith(role)) return;
  throw refusal(
    "SETTING_INVALID",
    `The database logged ${asked} in as ${role}. Have the pooler keep each role: in PgBouncer, remove user= from the database's line.`,
  );
}

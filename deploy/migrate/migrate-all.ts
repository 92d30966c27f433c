import type pg from "pg";
import type { SqlMigration } from "#runtime/database/migration";
import { refuseNewerSchema } from "#runtime/database/schema-version";
import { type ServiceName, schemaName, serviceNames } from "#runtime/service-names";
import { withLock } from "./connect.ts";

/** `afterwards` is for what crosses schemas. It runs under the same lock, whether or not any was behind. */
export async function migrateAll(
  adminUrl: string,
  passwords: Record<ServiceName, string>,
  migrations: Record<ServiceName, SqlMigration[]>,
  afterwards: (admin: pg.Client) => Promise<void>,
): Promise<void> {
  // MikroORM's migrator takes no lock of its own.
  await withLock(adminUrl, "errand migrations", async (admin) => {
    await admin.query(`revoke all on schema public from public;
      revoke temporary on database ${admin.escapeIdentifier(admin.database ?? "")} from public`);
    const behind: ServiceName[] = [];
    for (const service of serviceNames) {
      await provision(admin, schemaName(service), passwords[service]);
      if (await isBehind(admin, schemaName(service), migrations[service])) behind.push(service);
    }
    if (behind.length > 0) {
      // Most starts have nothing to migrate, and are spared loading the ORM.
      const { migrate } = await import("./migrate-schema.ts");
      await Promise.all(
        behind.map((service) => migrate(adminUrl, schemaName(service), migrations[service])),
      );
    }
    await afterwards(admin);
  });
}

/** A schema's owner cannot log in. Its runtime role can use the rows, and alter nothing. */
async function provision(admin: pg.Client, name: string, password: string): Promise<void> {
  const { rowCount } = await admin.query("select from pg_namespace where nspname = $1", [name]);
  if (!rowCount) {
    await admin.query(`
      create role ${name}_owner;
      create role ${name} login;
      grant ${name}_owner to current_user;
      alter role ${name} set search_path = ${name};
      create schema ${name} authorization ${name}_owner;
      grant usage on schema ${name} to ${name};
      create table ${name}.migration (id serial primary key, name text, executed_at timestamptz default now());
      alter table ${name}.migration owner to ${name}_owner;
      alter default privileges for role ${name}_owner in schema ${name}
        grant select, insert, update, delete on tables to ${name}`);
  }
  await admin.query(`grant select on ${name}.migration to ${name}`);
  // A replica that freezes or is cut off in a transaction would keep its locks from the others.
  await admin.query(`alter role ${name} set idle_in_transaction_session_timeout = '20s'`);
  await admin.query(`alter role ${name} password ${admin.escapeLiteral(password)}`);
}

async function isBehind(admin: pg.Client, schema: string, known: SqlMigration[]): Promise<boolean> {
  const { rows } = await admin.query<{ name: string }>(`select name from ${schema}.migration`);
  refuseNewerSchema(schema, rows, known);
  return rows.length < known.length;
}

import { Migration, Migrator } from "@mikro-orm/migrations";
import { MikroORM } from "@mikro-orm/postgresql";
import { readDatabaseUrl } from "#runtime/database/connection";
import type { SqlMigration } from "#runtime/database/migration";

/** Applies, as the schema's owner and in one transaction, the migrations that it has not had. */
export async function migrate(
  adminUrl: string,
  schema: string,
  migrations: SqlMigration[],
): Promise<void> {
  const migrationsList = migrations.map(({ name, statements }) => ({
    name,
    class: class extends Migration {
      override up(): void {
        // For this transaction only: a pooler takes no options at connecting, and shares its sessions.
        this.addSql(`set local role ${schema}_owner; set local search_path = ${schema}`);
        this.addSql(statements);
      }
    },
  }));
  const { url, ssl } = readDatabaseUrl(adminUrl);
  const orm = MikroORM.initSync({
    clientUrl: url,
    schema,
    driverOptions: { connection: { ssl } },
    ensureDatabase: false,
    discovery: { warnWhenNoEntities: false },
    extensions: [Migrator],
    migrations: {
      migrationsList,
      tableName: "migration",
      snapshot: false,
      silent: true,
      disableForeignKeys: false,
    },
  });
  try {
    await orm.connect();
    await orm.migrator.up();
  } finally {
    await orm.close();
  }
}

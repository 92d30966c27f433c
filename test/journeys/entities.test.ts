// The migrations make the schema, and the entities are written separately. This keeps the two the same.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EntitySchema, MikroORM } from "@mikro-orm/postgresql";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Home } from "#cli/home";
import { schemaName, serviceNames } from "#runtime/service-names";
import { copyPreparedHome, startPostgres } from "#test/prepared-home";
import { connectAsAdmin } from "../../deploy/errand/local/postgres.ts";

const migration = "only the migrator writes it";
const clock = "its one row is read and written whole";
const outbox = "events are written, claimed and deleted in batches";

/** Each table that has no entity, and why. */
const tablesWithoutEntity = {
  gateway: { migration, clock },
  scheduler: { migration, clock, outbox },
  consent: { migration, clock, outbox },
  "run-worker": { migration, clock, outbox },
  browser: { migration, clock, outbox },
  messenger: { migration, clock },
};

const home = new Home(mkdtempSync(join(tmpdir(), "errand-test-")));
let postgres;
let db;
beforeAll(async () => {
  await copyPreparedHome(home);
  postgres = await startPostgres(home);
  db = await connectAsAdmin(home, postgres.port);
});
afterAll(async () => {
  await db?.end();
  await postgres?.stop();
  rmSync(home.root, { recursive: true, force: true });
});

/** Found in the source, so that none can be left out of the check by being left off a list. */
async function entitiesOf(service) {
  const folder = join(import.meta.dirname, "../../services", service);
  const entities = new Set();
  let definitions = 0;
  for (const name of readdirSync(folder, { recursive: true })) {
    if (!/(?<!\.test)\.ts$/.test(name)) continue;
    const count = readFileSync(join(folder, name), "utf8").split("defineRow(").length - 1;
    if (count === 0) continue;
    definitions += count;
    for (const value of Object.values(await import(join(folder, name))))
      if (value instanceof EntitySchema) entities.add(value);
  }
  expect(entities.size, "every entity is exported").toBe(definitions);
  return [...entities];
}

/** `{ table: { column: "type, nullability" } }`, from columns whose types may go by any of their names. */
async function describeTables(columns) {
  const tables = {};
  for (const { table, name, type, nullable } of columns) {
    const [{ usual }] = (await db.query("select $1::regtype::text as usual", [type])).rows;
    tables[table] = { ...tables[table], [name]: `${usual} ${nullable ? "null" : "not null"}` };
  }
  return tables;
}

async function mappedTables(service) {
  const orm = MikroORM.initSync({ entities: await entitiesOf(service), dbName: "unused" });
  const columns = Object.values(orm.getMetadata().getAll()).flatMap(({ tableName, props }) =>
    props.map(({ fieldNames: [name], columnTypes: [type], nullable }) => ({
      table: tableName,
      name,
      type,
      nullable,
    })),
  );
  return describeTables(columns);
}

async function migratedTables(service) {
  const { rows } = await db.query(
    `select table_name as table, column_name as name, udt_name as type, is_nullable = 'YES' as nullable
     from information_schema.columns where table_schema = $1`,
    [schemaName(service)],
  );
  return describeTables(rows);
}

describe("the entities are the migrated schema", () => {
  test.each(serviceNames)("of %s", async (service) => {
    const [mapped, migrated] = [await mappedTables(service), await migratedTables(service)];
    const exempt = Object.keys(tablesWithoutEntity[service]);
    const withEntity = Object.entries(migrated).filter(([table]) => !exempt.includes(table));

    expect(mapped).toEqual(Object.fromEntries(withEntity));
    expect(Object.keys(migrated)).toEqual(expect.arrayContaining(exempt));
  });
});

import type { EntityProperty, EntitySchema } from "@mikro-orm/core";
import type { Database } from "./database.ts";
import { Fragment, fragment, sql } from "./sql.ts";

/** Inserts the rows that break no uniqueness, and returns those. */
export async function insertUnlessKnown<Row extends { id: string }, Given extends Row>(
  db: Database,
  entity: EntitySchema<Row>,
  rows: Given[],
): Promise<Given[]> {
  if (rows.length === 0) return [];
  // In one order, or two batches that share rows could each wait for the other.
  const inserted = await sql<{ id: string }>(db)`
    ${insertion(db, entity, rows)} order by id on conflict do nothing returning id`;
  const fresh = new Set(inserted.map(({ id }) => id));
  return rows.filter(({ id }) => fresh.delete(id));
}

/** Inserts rows, and fails if one breaks a uniqueness. */
export async function insertRows<Row extends object>(
  db: Database,
  entity: EntitySchema<Row>,
  rows: Row[],
): Promise<void> {
  if (rows.length > 0) await sql(db)`${insertion(db, entity, rows)}`;
}

/**
 * The rows travel as one JSON value. The ORM's own insert writes each value into the statement, which costs
 * both sides several times as much. A column that no row gives keeps its default. Binary columns are not handled.
 */
function insertion<Row extends object>(db: Database, entity: EntitySchema<Row>, rows: Row[]) {
  const { tableName, props } = db.getMetadata().get<Row>(entity.meta.className);
  const given = props.filter(({ name }) => rows.some((row) => row[name] !== undefined));
  const records = rows.map((row) =>
    Object.fromEntries(given.map((prop) => [prop.fieldNames[0], jsonOf(db, prop, row[prop.name])])),
  );
  const table = new Fragment(`"${tableName}"`, []);
  const columns = new Fragment(given.map(({ fieldNames }) => `"${fieldNames[0]}"`).join(), []);
  return fragment`
    insert into ${table} (${columns})
    select ${columns} from json_populate_recordset(null::${table}, ${JSON.stringify(records)})`;
}

function jsonOf(
  db: Database,
  { customType, columnTypes }: EntityProperty,
  value: unknown,
): unknown {
  const [type = ""] = columnTypes;
  if (value === undefined || value === null) return null;
  if (type.endsWith("[]") && Array.isArray(value)) return value.map(wellFormed);
  const stored = customType ? customType.convertToDatabaseValue(value, db.getPlatform()) : value;
  return type.startsWith("json") && typeof stored === "string"
    ? JSON.parse(stored)
    : wellFormed(stored);
}

/** PostgreSQL's JSON refuses half of a surrogate pair, which cutting a text can leave. */
function wellFormed(value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

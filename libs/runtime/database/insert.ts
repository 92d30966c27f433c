import type { EntitySchema, RequiredEntityData } from "@mikro-orm/core";
import type { Database } from "./database.ts";

/** Inserts the rows that break no uniqueness, and returns those. */
export async function insertUnlessKnown<Row extends { id: string }, Given extends Row>(
  db: Database,
  entity: EntitySchema<Row>,
  rows: Given[],
): Promise<Given[]> {
  // In one order, or two batches that share rows could each wait for the other.
  const ordered = rows.toSorted((a, b) => (a.id < b.id ? -1 : 1)) as RequiredEntityData<Row>[];
  const insert = db.createQueryBuilder(entity).insert(ordered).onConflict().ignore();
  const inserted = await insert.returning("id").execute<{ id: string }[]>("all");
  const fresh = new Set(inserted.map(({ id }) => id));
  return rows.filter(({ id }) => fresh.delete(id));
}

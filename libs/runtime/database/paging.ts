import { type EntitySchema, type FilterQuery, raw } from "@mikro-orm/core";
import { refusal } from "#api/refusal";
import type { Page } from "#proto/errand/common/v1/page";
import type { Database } from "./database.ts";
import { isUuid } from "./id-or-name.ts";
import { countThatFit, jsonBytesOf } from "./weigh.ts";

interface Position {
  id: string;
  createdAt: Date;
}

export interface RowPage<Row> {
  rows: Row[];
  nextPageToken: string;
}

/**
 * One page of rows, newest first. Long rows make for a shorter page. The token is the last row's
 * position, so that a page costs the same wherever it lies. The table needs an index ending in
 * (created_at, id), and created_at must be a timestamptz(3), which is all that a Date holds. `by`
 * puts another time in its place.
 */
export async function findPage<Row extends Position>(
  db: Database,
  entity: EntitySchema<Row>,
  where: FilterQuery<NoInfer<Row>>,
  page: Page | undefined,
  by: "createdAt" | ("activeAt" & keyof Row) = "createdAt",
): Promise<RowPage<Row>> {
  const size = pageSizeOf(page);
  const found: Row[] = await db.find(entity, fromPosition(page, where, by), {
    orderBy: newestFirst(by),
    limit: size + 1,
  });
  const fitting = countThatFit(found.slice(0, size).map(jsonBytesOf));
  return toPage(found, fitting, (row) => row[by] as Date);
}

/**
 * The same for rows that may be too long to load a full page of. `bytes` is SQL for the size of
 * a row's longest part, by which those that cannot be on the page are left in the database.
 */
export async function findPageOfLongRows<Row extends Position>(
  db: Database,
  entity: EntitySchema<Row>,
  where: FilterQuery<NoInfer<Row>>,
  page: Page | undefined,
  bytes: string,
): Promise<RowPage<Row>> {
  const size = pageSizeOf(page);
  const heads: { id: string; createdAt: Date | string; bytes: number }[] = await db
    .createQueryBuilder<Position>(entity.meta.className)
    .select(["id", "createdAt", raw(`coalesce(${bytes}, 0) as bytes`)])
    .where(fromPosition(page, where, "createdAt") as object)
    .orderBy(newestFirst("createdAt"))
    .limit(size + 1)
    .execute();
  const positions = heads.map(({ id, createdAt }) => ({ id, createdAt: new Date(createdAt) }));
  const wanted = toPage(positions, countThatFit(heads.slice(0, size).map((head) => head.bytes)));
  if (wanted.rows.length === 0) return { rows: [], nextPageToken: "" };
  const byId = { id: wanted.rows.map(({ id }) => id) } as FilterQuery<Row>;
  const rows: Row[] = await db.find(entity, byId, { orderBy: newestFirst("createdAt") });
  return shortenPage({ ...wanted, rows }, rows.map(jsonBytesOf));
}

/** Cuts a page to the rows that fit, given the size of each as it will be shown. */
export function shortenPage<Row extends Position>(
  page: RowPage<Row>,
  sizes: number[],
): RowPage<Row> {
  const fitting = countThatFit(sizes);
  return fitting < page.rows.length ? toPage(page.rows, fitting) : page;
}

/** Narrows `where` to the rows that come after the page's token. */
function fromPosition<Row>(
  page: Page | undefined,
  where: FilterQuery<Row>,
  by: "createdAt" | "activeAt",
) {
  const position = positionOf(page);
  const column = by === "createdAt" ? "created_at" : "active_at";
  return { $and: [where, position ? before(position, column) : {}] } as FilterQuery<Row>;
}

function newestFirst(by: string): object[] {
  return [{ [by]: "desc" }, { id: "desc" }];
}

export function pageSizeOf(page: Page | undefined): number {
  return page?.size || 50;
}

/** A page from a query for one row more than its size, which shows whether another page follows. */
export function toPage<Row extends Position>(
  found: Row[],
  size: number,
  timeOf = (row: Row) => row.createdAt,
) {
  const rows = found.slice(0, size);
  const last = found.length > size ? rows.at(-1) : undefined;
  return { rows, nextPageToken: last ? `${timeOf(last).getTime()}_${last.id}` : "" };
}

/** The row that the page before ended with. */
export function positionOf(page: Page | undefined): Position | undefined {
  if (!page?.token) return undefined;
  const [, time, id] = /^(\d{1,14})_(.*)$/.exec(page.token) ?? [];
  if (!time || !id || !isUuid(id)) {
    throw refusal("INVALID_REQUEST", "page.token must be the next_page_token of a response.");
  }
  return { createdAt: new Date(Number(time)), id };
}

function before({ createdAt, id }: Position, column: string) {
  return { [raw((row) => `(${row}.${column}, ${row}.id) < (?, ?)`, [createdAt, id])]: [] };
}

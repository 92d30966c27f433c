import { assertDefined } from "#api/assert-defined";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import type { Database } from "#runtime/database/database";
import { keepRows } from "#runtime/database/retention";
import { fragment, sql } from "#runtime/database/sql";
import { StepRow } from "../../../agent/transcript.ts";
import { leavesWorkUndone } from "../undone-work.ts";
import type { Finding } from "./findings.ts";
import { placeOf } from "./links.ts";
import { groupBy } from "./match.ts";
import { fingerprint, type Memory, type PageRecord } from "./memory.ts";
import { keepUsualPages } from "./page-kind/page-kinds.ts";
import { type GivenRead, type ReadMemo, readsOf, wasShown } from "./page-read.ts";
import { olderPlace, SeenItemRow } from "./seen-item-row.ts";
import type { Sighting } from "./sighting.ts";

const memoryDays = 30;
/** Longer than a year, so that a yearly task too knows what it saw last time. */
const lastReadDays = 400;
const dayMs = 86_400_000;

type Row = Pick<SeenItemRow, "id" | "place" | "text" | "soleReadFor">;

/** What a task remembers of one page, and of the links that its items have now. */
export async function recall(
  db: Database,
  taskId: string,
  pageId: string,
  urls: string[],
): Promise<Memory> {
  const rows = await db.find(SeenItemRow, {
    taskId,
    place: [olderPlace, pageId, ...new Set(urls.map(placeIdOf))],
  });
  const memory: Memory = { pageId, links: [], older: [] };
  for (const { id, place, text, seenAt, checkedAt, soleReadFor } of rows) {
    const seenAtMs = seenAt.getTime();
    if (place === olderPlace) memory.older.push({ id, text, seenAtMs });
    else if (place !== pageId) memory.links.push({ ...JSON.parse(text), id, seenAtMs });
    else {
      memory.page = { ...JSON.parse(text), seenAtMs, checkedAtMs: checkedAt?.getTime() };
      memory.soleReadFor = soleReadFor;
    }
  }
  return memory;
}

/** Called in the transaction that ends a successful run. */
export async function rememberItems(tx: Database, seed: Seed): Promise<void> {
  if (!seed.task) return;
  const steps = await tx.find(StepRow, { runId: seed.runId }, { orderBy: { number: "asc" } });
  const calls = steps.flatMap(({ content }) =>
    content.kind === "tool" && content.toolName !== "nothing_new" ? [content] : [],
  );
  const reads = readsOf(calls);
  if (reads.length === 0 || leavesWorkUndone(steps.map(({ content }) => content))) return;
  const entryReads = calls.flatMap(({ memo }) => {
    const { read } = (memo ?? {}) as ReadMemo;
    return read?.isEntry ? read.id : [];
  });
  const usedOnlyEntryPages = calls.every(({ memo, isAhead }) => {
    const { read, further } = (memo ?? {}) as ReadMemo;
    return isAhead || entryReads.includes(read?.id ?? further?.readId ?? "");
  });
  if (!usedOnlyEntryPages) {
    const marked = { taskId: seed.task.id, soleReadFor: { $ne: null } };
    await tx.nativeUpdate(SeenItemRow, marked, { soleReadFor: null });
  }
  await writeReads(tx, seed, reads, usedOnlyEntryPages ? routineOf(seed) : undefined);
}

/** What must stay the same for one run's way of working to foretell the next's. */
export function routineOf({ task }: Seed): string {
  return `revision ${task?.revision}`;
}

/**
 * For a run that found no news and stores no step. Everything here was known already, so it is safe to
 * write before the run has ended.
 */
export async function rememberCheck(db: Database, seed: Seed, reads: GivenRead[]): Promise<void> {
  const id = reads.filter((read) => read.isAsRecorded).map(({ pageId }) => pageId);
  const taskId = assertDefined(seed.task).id;
  if (id.length > 0) await db.nativeUpdate(SeenItemRow, { taskId, id }, { checkedAt: new Date() });
  const others = reads.filter((read) => !read.isAsRecorded);
  if (others.length > 0)
    await db.transactional((tx) => writeReads(tx, seed, others, routineOf(seed)));
}

/** Records are written once a day in any case, so that what stays on a page is never forgotten. */
export function isAsRecorded(findings: Finding[], { page }: Memory, nowMs: number): boolean {
  if (!page || nowMs - page.seenAtMs > dayMs) return false;
  const placesOf = (sightings: Sighting[]) =>
    JSON.stringify(sightings.map(({ url }) => placeOf(url ?? "")).sort());
  const sightings = findings.map(({ sighting }) => sighting);
  return placesOf(sightings) === placesOf([...page.items, ...page.lines]);
}

async function writeReads(tx: Database, seed: Seed, reads: GivenRead[], soleReadFor?: string) {
  const rows = reads.flatMap((read) => rowsOf(read, seed, soleReadFor));
  const replaced = reads.flatMap(({ entries }) => entries.flatMap(({ olderId }) => olderId ?? []));
  const { tenant, principal } = assertDefined(seed.caller);
  const taskId = assertDefined(seed.task).id;
  await sql(tx)`
    with replaced as (delete from seen_item where task_id = ${taskId} and id = any(${replaced}))
    insert into seen_item (task_id, id, tenant, principal, place, text, sole_read_for)
    select ${taskId}, id, ${tenant}, ${principal}, place, text, "soleReadFor"
    from json_to_recordset(${JSON.stringify(rows)}) as given (id text, place text, text text, "soleReadFor" text)
    on conflict (task_id, id) do update
      set text = excluded.text, sole_read_for = excluded.sole_read_for, seen_at = now(), checked_at = null`;
  await keepUsualPages(tx, seed, reads);
}

/** What a task is to remember of a read: only what its model has been shown. */
export function recordsOf(read: GivenRead) {
  // What has gone stays in the page's record until the model has been told so.
  const kept = read.entries.filter((entry) => wasShown(entry, read) !== (entry.state === "gone"));
  const page: Omit<PageRecord, "seenAtMs"> = {
    items: kept.filter(({ isItem }) => isItem).map(({ sighting }) => sighting),
    lines: kept.filter(({ isItem }) => !isItem).map(({ sighting }) => sighting),
  };
  const linked = kept.filter(({ recordId }) => recordId);
  const links = [...groupBy(linked, ({ recordId }) => assertDefined(recordId))].map(
    ([id, entries]) => {
      const sightings = entries.map(({ sighting }) => sighting);
      return { id, pageId: read.pageId, url: assertDefined(sightings[0]?.url), sightings };
    },
  );
  return { page, links };
}

function rowsOf(read: GivenRead, { prompt }: Seed, soleReadFor: string | undefined): Row[] {
  const { page, links } = recordsOf(read);
  const text = JSON.stringify({ ...page, instruction: fingerprint(prompt) });
  return [
    { id: read.pageId, place: read.pageId, text, soleReadFor },
    ...links.map(({ id, ...link }) => ({
      id,
      place: placeIdOf(link.url),
      text: JSON.stringify(link),
    })),
  ];
}

function placeIdOf(url: string): string {
  return fingerprint(placeOf(url));
}

const seenItems = { table: fragment`seen_item`, time: fragment`seen_at` };

/**
 * An item is forgotten once its task has gone on reading for `memoryDays` without seeing it. Time alone
 * is not enough, since a monthly or a paused task would then take its whole page for news.
 */
export const seenItemRetention = [
  keepRows(memoryDays, {
    ...seenItems,
    only: fragment`seen_at + make_interval(days => ${memoryDays}) <
      (select max(seen_at) from seen_item as latest where latest.task_id = seen_item.task_id)`,
  }),
  keepRows(lastReadDays, seenItems),
];

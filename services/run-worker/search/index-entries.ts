import { refusal } from "#api/refusal";
import type { Owner } from "#directory/directory";
import type { Database } from "#runtime/database/database";
import { fragment, sql } from "#runtime/database/sql";
import type { Runtime } from "#runtime/service";
import { joinWords, visibleText, wordsOf } from "./words.ts";

const batchSize = 100;
const betweenBatchesMs = 5;
const betweenSweepsMs = 60_000;
const maxCatchUpMs = 10_000;
/** A tsvector holds 1 MB. No answer comes near this many different words. */
const maxWordBytes = 600_000;

/** Keeps the work that a search must catch up on small. After an upgrade, this is all that was stored. */
export function startIndexing({ db, loop }: Runtime): void {
  loop("indexing for search", async () =>
    (await indexBatch(db, fragment`true`)) > 0 ? betweenBatchesMs : betweenSweepsMs,
  );
}

/** Indexes all that is left of an owner's entries, since a search of only some would seem complete. */
export async function catchUp(db: Database, { tenant, principal }: Owner): Promise<void> {
  const deadline = performance.now() + maxCatchUpMs;
  // As one expression, so that the planner walks the few unindexed entries and not all of the owner's.
  const isOwners = fragment`array[entry.tenant, entry.principal] = array[${tenant}, ${principal}]`;
  while ((await indexBatch(db, isOwners)) > 0) {
    if (performance.now() < deadline) continue;
    throw refusal(
      "SERVICE_UNAVAILABLE",
      "Errand is still indexing earlier briefings, so a search would miss some. Try again in a minute.",
    );
  }
}

/** Returns how many entries it found. Two that index one entry at once write the same words. */
async function indexBatch(db: Database, only: ReturnType<typeof fragment>): Promise<number> {
  const entries = await sql<{ id: string; text: string }>(db)`
    select entry.id, left(concat_ws(E'\\n', notice.title, notice.body, run.seed ->> 'prompt', run.outcome ->> 'answer'), ${maxWordBytes}) as text
    from (select id, notice_id, run_id from search_entry as entry
          where words is null and ${only} order by id limit ${batchSize}) as entry
    left join notice on notice.id = entry.notice_id
    left join run on run.id = entry.run_id`;
  if (entries.length === 0) return 0;
  const given = entries.map(({ id, text }) => ({ id, words: storedWords(text) }));
  // Rows are locked in order, so that two batches cannot deadlock.
  await sql(db)`
    update search_entry set words = given.words
    from json_to_recordset(${JSON.stringify(given)}) as given (id uuid, words text)
    where search_entry.id = given.id and search_entry.id = any(array(
      select id from search_entry where id = any(${given.map(({ id }) => id)}::uuid[]) and words is null
      order by id for no key update))`;
  return entries.length;
}

function storedWords(text: string): string {
  let bytes = 0;
  const fits = (word: string) => {
    bytes += Buffer.byteLength(word);
    return bytes <= maxWordBytes;
  };
  return joinWords(wordsOf(visibleText(text)).filter(fits));
}

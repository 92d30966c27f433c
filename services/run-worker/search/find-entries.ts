import { toWord } from "#api/enum-words";
import type { Owner } from "#directory/directory";
import { isSiteLimited, type SiteLimit } from "#policy/site-limit";
import type { Page } from "#proto/errand/common/v1/page";
import { type NoticeKind, NoticeKindSchema } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import { pageSizeOf, positionOf, toPage } from "#runtime/database/paging";
import { type Fragment, fragment, sql } from "#runtime/database/sql";
import { isRunWithin } from "../conversations/site-limit.ts";
import { catchUp } from "./index-entries.ts";
import type { Period } from "./period.ts";
import { phraseOf, type Term, toTsquery } from "./query.ts";

/** What a search is limited to, besides its words. Each field but the sites is one condition in `conditionsOf`. */
export interface Filter extends Period, SiteLimit {
  owner: Owner;
  kinds?: NoticeKind[];
  taskId?: string;
  unreadOnly?: boolean;
  waitingOnly?: boolean;
}

interface Entry {
  id: string;
  createdAt: Date;
}

/** Reading this many entries costs about as much as taking a word's matches from the index. */
const newestToRead = 1000;

/**
 * One page of the entries that have every term, newest first. The index gives all matches in no order,
 * which is slow for a common word. But a common word fills a page from the newest entries alone, so those
 * are read first. The planner is not left to choose, since it cannot know how rarely two words meet.
 */
export async function findEntries(db: Database, terms: Term[], filter: Filter, page?: Page) {
  const { owner } = filter;
  const size = pageSizeOf(page);
  const filtered = allOf(conditionsOf(filter, page));
  const isVisible =
    isSiteLimited(filter) && isRunWithin(filter.siteIds, fragment`coalesce(notice_id, run_id)`);
  const allowed = allOf([filtered, isVisible]);
  const hasWords = fragment`lexemes @@ ${toTsquery(terms, [`${owner.tenant}/${owner.principal}`])}::tsquery`;
  const hasPhrases = allOf(
    terms
      .filter((term) => term.length > 1)
      .map((term) => fragment`strpos(words collate "C", ${phraseOf(term)}) > 0`),
  );
  const newestFirst = fragment`order by created_at desc, id desc`;
  if (terms.length > 0) await catchUp(db, owner);

  // Whether a token may see an entry is slow to tell, so it is asked only of those that have the words.
  const [candidates, matches] =
    terms.length > 0 ? [filtered, allOf([hasWords, hasPhrases, isVisible])] : [allowed, allOf([])];
  const newest = await sql<Entry>(db)`
    select id, created_at
    from (select * from search_entry where ${candidates} ${newestFirst} limit ${newestToRead}) as newest
    where ${matches}
    ${newestFirst} limit ${size + 1}`;
  if (newest.length > size || terms.length === 0) return toPage(newest, size);

  const all = await db.transactional(async (tx) => {
    await sql(tx)`set local enable_seqscan = off`;
    // "offset 0" keeps each step apart: the index, then the order, then phrases until the page is full.
    return sql<Entry>(tx)`
      select id, created_at from (
        select id, created_at
        from (select * from search_entry where ${hasWords} offset 0) as matches
        where ${allowed} ${newestFirst} offset 0) as sorted
      where ${inEntry(hasPhrases)} ${newestFirst} limit ${size + 1}`;
  });
  return toPage(all, size);
}

/** Looks an entry's words up again, since sorting them along with it would spill to disk. */
function inEntry(condition: Fragment): Fragment {
  return fragment`(select ${condition} from search_entry where id = sorted.id)`;
}

function conditionsOf(filter: Filter, page: Page | undefined): (Fragment | false | undefined)[] {
  const { owner, kinds = [], taskId, since, before, unreadOnly, waitingOnly } = filter;
  const isOwners = fragment`tenant = ${owner.tenant} and principal = ${owner.principal}`;
  const position = positionOf(page);
  return [
    isOwners,
    kinds.length > 0 &&
      fragment`kind = any(${kinds.map((kind) => toWord(NoticeKindSchema, kind))})`,
    taskId !== undefined && fragment`task_id = ${taskId}`,
    since && fragment`created_at >= ${since}`,
    before && fragment`created_at < ${before}`,
    unreadOnly && fragment`notice_id in (select id from notice where ${isOwners} and not read)`,
    waitingOnly &&
      fragment`notice_id in (select id from notice where ${isOwners} and waiting_run_id is not null)`,
    position && fragment`(created_at, id) < (${position.createdAt}, ${position.id})`,
  ];
}

function allOf(conditions: (Fragment | false | undefined)[]): Fragment {
  return conditions.reduce<Fragment>(
    (all, one) => (one ? fragment`${all} and ${one}` : all),
    fragment`true`,
  );
}

import { fromWord } from "#api/enum-words";
import type { Page } from "#proto/errand/common/v1/page";
import { NoticeKind, NoticeKindSchema } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import { shortenPage } from "#runtime/database/paging";
import { sql } from "#runtime/database/sql";
import { fitAnswer } from "../conversations/long-answers.ts";
import { type Filter, findEntries } from "./find-entries.ts";
import { excerptOf, parseSearch } from "./query.ts";

/** A notice, or a message with its answer. */
export interface Match {
  /** The notice's id, or that of the message's run. */
  id: string;
  kind: NoticeKind;
  title: string;
  prompt?: string;
  body: string;
  /** The lines of the body that have the words. */
  excerpt: string;
  taskId?: string;
  conversationId?: string;
  createdAt: Date;
}

/** One page of what an owner was told or asked, newest first. Without words, all that the filter allows. */
export async function search(db: Database, words: string, filter: Filter, page?: Page) {
  const terms = words ? parseSearch(words) : [];
  const found = await findEntries(db, terms, filter, page);
  const { rows: entries, nextPageToken } = shortenPage(found, await sizesOf(db, found.rows));
  const rows = await sql<Omit<Match, "kind" | "excerpt"> & { kind: string }>(db)`
    select coalesce(notice.id, run.id) as id, entry.kind, entry.task_id, entry.created_at,
      coalesce(notice.conversation_id, run.conversation_id) as conversation_id,
      coalesce(notice.title, conversation.title) as title,
      run.seed ->> 'prompt' as prompt,
      coalesce(notice.body, run.outcome ->> 'answer', '') as body
    from search_entry as entry
    left join notice on notice.id = entry.notice_id
    left join run on run.id = entry.run_id
    left join conversation on conversation.id = run.conversation_id
    where entry.id = any(${entries.map(({ id }) => id)}::uuid[])
    order by entry.created_at desc, entry.id desc`;
  const matches = rows.map(
    (row): Match => ({
      ...row,
      body: fitAnswer(row.body),
      kind: fromWord(NoticeKindSchema, row.kind) ?? NoticeKind.UNSPECIFIED,
      excerpt: terms.length > 0 ? excerptOf(row.body, terms) : "",
    }),
  );
  return { matches, nextPageToken };
}

/** What each entry's texts take as JSON, with an excerpt, so that those that cannot be on the page are not loaded. */
async function sizesOf(db: Database, entries: { id: string }[]): Promise<number[]> {
  if (entries.length === 0) return [];
  const sizes = await sql<{ id: string; bytes: number }>(db)`
    select entry.id, 2 * octet_length(json_build_array(
      notice.body, notice.result, run.seed -> 'prompt', run.outcome -> 'answer')::text) as bytes
    from search_entry as entry
    left join notice on notice.id = entry.notice_id
    left join run on run.id = entry.run_id
    where entry.id = any(${entries.map(({ id }) => id)}::uuid[])`;
  const byId = new Map(sizes.map(({ id, bytes }) => [id, bytes]));
  return entries.map(({ id }) => byId.get(id) ?? 0);
}

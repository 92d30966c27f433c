import { refusal } from "#api/refusal";
import { toTimestamp } from "#api/time";
import { ownerOf } from "#directory/directory";
import type { Caller } from "#proto/errand/common/v1/caller";
import { type ListNoticesRequest, NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import { isUuid } from "#runtime/database/id-or-name";
import { findPageOfLongRows } from "#runtime/database/paging";
import { isSignInNeeded } from "#tasks/sign-in-needed";
import { fitAnswer } from "../conversations/long-answers.ts";
import { runsWithin } from "../conversations/site-limit.ts";
import type { Filter } from "../search/find-entries.ts";
import { parsePeriod } from "../search/period.ts";
import { search } from "../search/search.ts";
import { findAcceptedRuns } from "../tools/site/seen/page-kind/page-kinds.ts";
import { NoticeRow } from "./notice-row.ts";
import { endWaitsOfEndedRuns } from "./waits.ts";

/** The gateway has turned a task's name into its id. */
export async function listNotices(
  db: Database,
  caller: Caller,
  request: ListNoticesRequest,
  timeZone: string | undefined,
) {
  const { page, kinds, task, unreadOnly, waitingOnly } = request;
  if (task && !isUuid(task)) throw refusal("TASK_NOT_FOUND", `There is no task "${task}".`);
  const period = parsePeriod(request, timeZone);
  const [owner, siteIds] = [ownerOf(caller), caller.siteIds];
  const filter = {
    owner,
    siteIds,
    kinds,
    taskId: task || undefined,
    unreadOnly,
    waitingOnly,
    ...period,
  };
  await endWaitsOfEndedRuns(db, owner);
  if (!request.search) {
    const [where, bytes] = [whereOf(filter), "octet_length(body)"];
    const { rows, nextPageToken } = await findPageOfLongRows(db, NoticeRow, where, page, bytes);
    return { notices: await describeNotices(db, rows), nextPageToken };
  }

  const { matches, nextPageToken } = await search(db, request.search, filter, page);
  const rows = await db.find(NoticeRow, { ...owner, id: matches.map(({ id }) => id) });
  const described = await describeNotices(db, rows);
  const notices = matches.map((match) => ({
    ...match,
    createdAt: toTimestamp(match.createdAt),
    read: true,
    // A message that failed has a notice of the same id, which is a match of its own.
    ...(match.kind !== NoticeKind.MESSAGE && described.find(({ id }) => id === match.id)),
  }));
  return { notices, nextPageToken };
}

function whereOf(filter: Filter) {
  const { owner, kinds = [], taskId, since, before, unreadOnly, waitingOnly } = filter;
  const createdAt = { ...(since && { $gte: since }), ...(before && { $lt: before }) };
  return {
    ...owner,
    ...runsWithin(filter),
    ...(kinds.length > 0 && { kind: { $in: kinds } }),
    ...(taskId && { taskId }),
    ...((since || before) && { createdAt }),
    ...(unreadOnly && { read: false }),
    ...(waitingOnly && { waitingRunId: { $ne: null } }),
  };
}

async function describeNotices(db: Database, rows: NoticeRow[]) {
  const unexpected = rows.filter(({ reason }) => reason === "PAGE_UNEXPECTED");
  const accepted = await findAcceptedRuns(
    db,
    unexpected.map(({ id }) => id),
  );
  return rows.map((row) => ({
    ...row,
    body: fitAnswer(row.body),
    createdAt: toTimestamp(row.createdAt),
    signInNeeded: isSignInNeeded(row),
    waiting: row.waitingRunId !== undefined,
    pageAccepted: accepted.includes(row.id),
  }));
}

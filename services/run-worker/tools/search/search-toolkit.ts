import { create } from "@bufbuild/protobuf";
import * as z from "zod";
import { assertDefined } from "#api/assert-defined";
import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import { untrusted } from "#observation/untrusted";
import { Actor } from "#proto/errand/common/v1/caller";
import { PageSchema } from "#proto/errand/common/v1/page";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { shortenToTokens } from "../../agent/context-window.ts";
import type { RunContext } from "../../agent/run-context.ts";
import { defineTool, type Tool, type Toolkit } from "../../agent/tool.ts";
import { calendarDay } from "../../models/spend/calendar-day.ts";
import { parsePeriod } from "../../search/period.ts";
import { type Match, search } from "../../search/search.ts";
import { linkedUrls } from "../site/citations.ts";

const pageSize = 10;
const maxTasksToOffer = 30;

/** A task's run or another program's message must not learn what the owner's other tasks have read. */
export async function searchToolkit(run: RunContext): Promise<Toolkit | undefined> {
  if (run.seed.caller?.actor !== Actor.OWNER) return undefined;
  return { tools: [searchTool(run)], guidance: [] };
}

function searchTool({ worker, seed, observationTokens }: RunContext): Tool {
  const owner = ownerOf(assertDefined(seed.caller));
  const timeZone = seed.timeZone || worker.directory().find(owner)?.timeZone;
  return defineTool({
    name: "search_briefings",
    description: "Search the owner's past briefings and conversations, newest first.",
    input: z.strictObject({
      query: z.string().max(500).optional().describe("A few words, all of which must occur"),
      task: z.string().max(100).optional().describe("A task's name"),
      since: z.string().max(50).optional().describe("First day, as 2030-01-31"),
      until: z.string().max(50).optional().describe("Last day"),
      page: z.string().max(100).optional(),
    }),
    recoverable: ["INVALID_REQUEST", "TASK_NOT_FOUND", "SERVICE_UNAVAILABLE"],
    async run({ query = "", task, page, ...bounds }) {
      const filter = {
        owner,
        kinds: [NoticeKind.BRIEFING, NoticeKind.MESSAGE],
        taskId: task ? await findTaskId(worker.db, owner, task) : undefined,
        ...parsePeriod(bounds, timeZone),
      };
      const asked = create(PageSchema, { size: pageSize, token: page });
      const { matches, nextPageToken } = await search(worker.db, query, filter, asked);
      if (matches.length === 0) return { text: "Nothing matches." };
      const tokensEach = (observationTokens * 0.9) / matches.length;
      const texts = matches.map((match) =>
        shortenToTokens(describeMatch(match, timeZone), tokensEach),
      );
      // Briefings were written from pages, so they are no more trusted than those.
      const more = nextPageToken && `\nOlder matches: page "${nextPageToken}".`;
      return { text: untrusted(texts.join("\n\n")) + more, memo: texts.flatMap(linkedUrls) };
    },
  });
}

function describeMatch(match: Match, timeZone: string | undefined): string {
  const { kind, title, prompt, excerpt, body, createdAt } = match;
  const { date } = calendarDay(createdAt.getTime(), timeZone);
  if (kind === NoticeKind.BRIEFING) return `## ${date}, briefing of ${title}\n${excerpt || body}`;
  return `## ${date}, conversation\nAsked: ${shortenToTokens(prompt ?? "", 100)}\n${excerpt || body}`;
}

/** By the name on its briefings, since the task tools see only one project and need another scope. */
async function findTaskId(db: Database, { tenant, principal }: Owner, name: string) {
  const tasks = await sql<{ taskId: string; title: string }>(db)`
    select task_id, title from notice
    where tenant = ${tenant} and principal = ${principal} and task_id is not null
    group by task_id, title order by max(created_at) desc`;
  const found =
    tasks.find(({ title }) => title === name) ??
    tasks.find(({ title }) => title.toLowerCase() === name.toLowerCase());
  if (found) return found.taskId;
  const names = tasks.slice(0, maxTasksToOffer).map(({ title }) => title);
  throw refusal(
    "TASK_NOT_FOUND",
    `No task of that name has reported. Those that have: ${untrusted(names.join(", ") || "none")}`,
  );
}

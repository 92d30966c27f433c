import { withoutRefs } from "#observation/refs";
import type { Block, Observation } from "#proto/errand/browser/v1/observation";
import type { ToolResult } from "../../agent/tool.ts";
import { type ExaminedPage, examinePage, isToday } from "./examine-page.ts";
import type { Finding } from "./seen/findings.ts";
import type { Entry, PageRead } from "./seen/page-read.ts";
import { isAsRecorded, routineOf } from "./seen/seen-items.ts";
import { dependsOnDate, namesDayAhead } from "./seen/times/dated.ts";
import type { SiteRun } from "./site-run.ts";
import { firstPage, observationsOf, pagesOf } from "./stored-pages.ts";

/** Gives the model an observation of its site, less what its task has been shown. A message sees all. */
export async function showObservation(
  run: SiteRun,
  observation: Observation,
  source: string,
): Promise<ToolResult> {
  const examined = await examinePage(run, observation, addressLoaded(run));
  const { pages, read } = layOut(examined);
  return firstPage(observation, pages, { source, siteId: run.site.id, read });
}

/** Cuts what the model is to be shown into pages, and records which of them holds each finding. */
export function layOut(examined: ExaminedPage, firstPageTokens?: number) {
  const { run, observation, memory, findings, shown, notes } = examined;
  const blocks = [...shown.values()];
  const pages = pagesOf({ ...observation, blocks }, run.observationTokens, notes, firstPageTokens);
  const numbers = new Map(
    pages.flatMap(({ blocks }, index) => blocks.map((block) => [block, index + 1])),
  );
  const read: PageRead = {
    id: observation.revision,
    pageId: memory.pageId,
    siteName: run.site.name,
    url: observation.url,
    title: withoutRefs(observation.title),
    entries: findings.map((finding) => entryOf(finding, shown.get(finding), numbers)),
    pageCount: pages.length,
    isEntry: examined.isEntry,
    isReread: !!memory.page,
    shortfall: examined.shortfall,
    cuts: observation.cut ? observation.cuts : undefined,
    portrait: examined.portrait,
    needsNoModel: needsNoModel(examined),
    isAsRecorded: isAsRecorded(findings, memory, Date.now()),
  };
  return { pages, read };
}

/**
 * The page holds no news, and the last run shows that the model would look no further. A page without
 * a list is still put to it once a day, since an instruction can depend on the date. So is one that
 * names a day to come beside its list, such as an account's renewal, if the instruction plainly does.
 */
function needsNoModel({ run, memory, findings, isQuiet }: ExaminedPage): boolean {
  if (!isQuiet || !memory.page || memory.soleReadFor !== routineOf(run.seed)) return false;
  const { seenAtMs } = memory.page;
  if (isToday(run, seenAtMs)) return true;
  const hasList = findings.some(({ isItem }) => isItem);
  const isDatedLine = ({ isItem, sighting }: Finding) =>
    !isItem && namesDayAhead(sighting.text, seenAtMs);
  return hasList && !(dependsOnDate(run.seed.prompt) && findings.some(isDatedLine));
}

/** The address that the call under way asked for. None for a page reached by a ref or an action. */
function addressLoaded({ transcript, site }: SiteRun): string | undefined {
  const call = transcript.pendingCall();
  const {
    path = "",
    stay,
    ref,
  } = (call?.input ?? {}) as { path?: string; stay?: boolean; ref?: number };
  const staysOnPage = stay && observationsOf(transcript).some(({ siteId }) => siteId === site.id);
  if (call?.toolName !== "read_site" || staysOnPage || ref !== undefined) return undefined;
  return path ? URL.parse(path, site.url)?.href : site.url;
}

function entryOf(
  { block, ...finding }: Finding,
  shown: Block | undefined,
  numbers: Map<Block, number>,
): Entry {
  const author = block?.item?.author;
  return {
    ...finding,
    page: shown && numbers.get(shown),
    author: author && { name: author.name, url: author.url },
    isLabel: (block && !block.item && !block.rowId && isLabel(block.text)) || undefined,
  };
}

/** Menu entries and controls are short, and end in their ref. */
function isLabel(text: string): boolean {
  return text.endsWith("]") && text !== withoutRefs(text) && !/[^[\]]{60}/.test(text);
}

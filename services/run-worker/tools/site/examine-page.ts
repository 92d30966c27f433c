import type { Observation } from "#proto/errand/browser/v1/observation";
import { ReportMode } from "#proto/errand/common/v1/execution";
import { localTime, timeZoneOf } from "../../agent/local-time.ts";
import { calendarDay } from "../../models/spend/calendar-day.ts";
import { checkPage, stillLoading } from "./check-page.ts";
import { compare, type Finding } from "./seen/findings.ts";
import { fingerprint, type Memory } from "./seen/memory.ts";
import { findOldValues } from "./seen/old-values.ts";
import { hasList } from "./seen/page-kind/judge-page.ts";
import type { Portrait } from "./seen/page-kind/portrait.ts";
import { recall } from "./seen/seen-items.ts";
import { isNews, type Reminder, type Sifted, sift } from "./seen/sift.ts";
import { dependsOnDate, namesDayAhead } from "./seen/times/dated.ts";
import { readIncomplete } from "./shortfalls.ts";
import type { SiteRun } from "./site-run.ts";

/** A page that is still loading and says less than this shows only its spinner. */
const leastContent = 100;

/** Only the model can tell an error from a short page that has nothing to be compared with. A failed run is not remembered. */
const firstReadNote =
  "This is the task's first read of this page. If it shows only an error, or a wall in place of its content, call could_not.";

/** An observation, held against what its task remembers. */
export interface ExaminedPage extends Sifted {
  run: SiteRun;
  observation: Observation;
  memory: Memory;
  findings: Finding[];
  portrait?: Portrait;
  /** It was loaded as the site's entry page. */
  isEntry: boolean;
}

/** `loaded` is the address that was asked for. There is none for a page reached by a ref or an action. */
export async function examinePage(
  run: SiteRun,
  observation: Observation,
  loaded: string | undefined,
): Promise<ExaminedPage> {
  const { worker, seed, site, transcript } = run;
  const pageId = fingerprint(`${site.id} ${loaded ?? `open at ${observation.url}`}`);
  const urls = observation.blocks.flatMap(({ item }) => item?.url || []);
  const memory: Memory = seed.task
    ? await recall(worker.db, seed.task.id, pageId, urls)
    : { pageId, links: [], older: [] };
  const portrait =
    seed.task && loaded ? await checkPage(run, loaded, observation, memory) : undefined;

  const report = seed.task?.report ?? ReportMode.ALL;
  const nowMs = Date.now();
  const findings = compare(observation, memory, report === ReportMode.CHANGED, nowMs);
  const timeOf = (epochMs: number) => localTime(epochMs, timeZoneOf(run));
  const old =
    report === ReportMode.ALL ? undefined : findOldValues(observation, findings, memory, nowMs);
  const reminder = old && findReminder(run, findings, memory);
  const sifted = sift(observation, findings, report, old && { ...old, nowMs, timeOf }, reminder);
  if (seed.task && transcript.steps.length === 0 && sifted.shortfall === "deadline")
    checkProgress(observation, findings, memory, report);
  const isFirstPlainRead = portrait && !memory.page && !hasList(portrait);
  if (isFirstPlainRead) sifted.notes.push(firstReadNote);
  const isEntry = loaded === site.url;
  return { ...sifted, run, observation, memory, findings, portrait, isEntry };
}

/**
 * An item that has not changed can still become news. A watch's instruction may have been edited, from
 * "under $50" to "under $60". And on each new day, an instruction that depends on the date asks anew.
 */
function findReminder(run: SiteRun, findings: Finding[], { page }: Memory): Reminder | undefined {
  const { prompt, task } = run.seed;
  const known = findings.filter(({ isItem, state }) => isItem && state === "known");
  if (!page || known.length === 0) return undefined;
  const isEdited = !!page.instruction && page.instruction !== fingerprint(prompt);
  if (isEdited && task?.report === ReportMode.CHANGED)
    return { items: new Set(known), cause: "instruction" };
  if (isToday(run, page.seenAtMs) || !dependsOnDate(prompt)) return undefined;
  const dated = known.filter(({ sighting }) => namesDayAhead(sighting.text, page.seenAtMs));
  return dated.length > 0 ? { items: new Set(dated), cause: "date" } : undefined;
}

export function isToday(run: SiteRun, epochMs: number): boolean {
  const dateOf = (ms: number) => calendarDay(ms, timeZoneOf(run)).date;
  return dateOf(epochMs) === dateOf(Date.now());
}

/** A read that ran out of time is worth a model's call only if it found something by then. */
function checkProgress(
  observation: Observation,
  findings: Finding[],
  memory: Memory,
  report: ReportMode,
) {
  const items = findings.filter(({ isItem }) => isItem);
  const size = findings.reduce(
    (sum, { sighting }) => sum + (sighting.peripheral ? 0 : sighting.text.length),
    0,
  );
  if (items.length === 0 && !memory.page && size < leastContent) throw stillLoading(observation);
  if (report !== ReportMode.ALL && !findings.some(isNews)) throw readIncomplete();
}

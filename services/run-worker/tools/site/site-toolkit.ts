import { assertDefined } from "#api/assert-defined";
import { refusalOf } from "#api/refusal";
import { holds } from "#policy/scopes";
import { ReportMode } from "#proto/errand/common/v1/execution";
import { canFollowThrough } from "#sites/adapter";
import type { RunContext } from "../../agent/run-context.ts";
import type { Answer, Tool, Toolkit } from "../../agent/tool.ts";
import { describeFailedSaves } from "../files/unsaved.ts";
import { actOnPageTool, followAccountTool } from "./acting/acting-tools.ts";
import { followEvidence, untoldActions } from "./acting/follow-evidence.ts";
import { citeAnswer } from "./cite-answer.ts";
import { siteGuidance } from "./guidance.ts";
import { checkAnyWasRead, describeMissing, missingSourcesOf } from "./missing-sources.ts";
import { openLinkTool } from "./open-link.ts";
import { overSites } from "./over-sites.ts";
import { checkSites } from "./preflight.ts";
import { readEntryPages } from "./read-entry-pages.ts";
import { readSiteTool } from "./read-site.ts";
import { saveFileTool } from "./save-file.ts";
import { readsOf } from "./seen/page-read.ts";
import { rememberCheck } from "./seen/seen-items.ts";
import { describeFailedReads, shortfallsOf } from "./shortfalls.ts";
import { decideSilence, nothingNewTool } from "./silence.ts";
import { createSiteLeases, type SiteLease } from "./site-lease.ts";
import type { SiteRun } from "./site-run.ts";
import { describeCutShort } from "./undone-work.ts";

export async function siteToolkit(run: RunContext): Promise<Toolkit | undefined> {
  const { seed } = run;
  const sources = await checkSites(run);
  const [first] = sources;
  if (!first) return undefined;
  // A task with several sites goes on to its entry pages, so that each one's trouble is recorded.
  const goesOn = sources.some(({ trouble }) => !trouble) || (seed.task && sources.length > 1);
  if (!goesOn) throw refusalOf(assertDefined(first.trouble));

  const leases = createSiteLeases(run);
  const sites = sources.map(({ site }) => site);
  const onEach = (makeTool: (run: SiteRun, lease: SiteLease) => Tool, some = sites) =>
    overSites(
      some.map((site) => ({ ...run, site })),
      (one) => makeTool(one, leases.of(one.site.id)),
    );
  const mayBeQuiet = !!seed.task && seed.task.report !== ReportMode.ALL;
  return {
    tools: [
      ...onEach(readSiteTool),
      ...onEach(openLinkTool),
      ...onEach(actOnPageTool),
      ...(seed.workspacePath ? onEach(saveFileTool) : []),
      ...onEach(followAccountTool, sites.filter(canFollowThrough)),
      ...(mayBeQuiet ? [nothingNewTool(run)] : []),
    ],
    guidance: siteGuidance(seed, sites),
    readAhead: seed.task && ((room) => readEntryPages(run, sources, leases, room)),
    settledAnswer: () => settle(run),
    notes: () => notesOf(run),
    release: leases.release,
  };
}

async function settle(run: RunContext): Promise<Answer | undefined> {
  const { worker, seed, transcript } = run;
  const steps = transcript.toolSteps();
  checkAnyWasRead(seed, steps);
  const mayAct = holds(assertDefined(seed.caller), "browser.act");
  const answer = decideSilence(steps, { mayAct, hasNotes: notesOf(run).length > 0 });
  if (answer && steps.at(-1)?.isAhead) await rememberCheck(worker.db, seed, readsOf(steps));
  if (!answer) return undefined;
  // A form that was sent, stopped or denied is never "nothing new", whatever the model says.
  const untold = untoldActions(steps);
  if (untold.length + followEvidence(transcript).length === 0) return answer;
  return { answer: (await citeAnswer(run, untold.join("\n\n"))).trim() };
}

/** What a run left unsaved, and what a task's run left unread: an owner who sends a message sees its reads. */
function notesOf({ seed, transcript }: RunContext): string[] {
  const steps = seed.task ? transcript.toolSteps() : [];
  return [
    ...missingSourcesOf(steps).map(describeMissing),
    ...describeFailedReads(steps),
    ...describeFailedSaves(transcript.toolSteps()),
    ...shortfallsOf(readsOf(steps), seed.browserProfileIds.length > 1),
    ...describeCutShort(seed.task ? transcript.steps : []),
  ];
}

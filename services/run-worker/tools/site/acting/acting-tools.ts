import * as z from "zod";
import { assertDefined } from "#api/assert-defined";
import { type Reason, refusal, refusalOf } from "#api/refusal";
import {
  ActingService,
  type ActResponse,
  type Effect,
} from "#proto/errand/browser/v1/acting_service";
import type { RunContext } from "../../../agent/run-context.ts";
import { defineTool, type Tool, type ToolResult } from "../../../agent/tool.ts";
import { withheld } from "../../../agent/typed-text.ts";
import { approvalWait, isWait } from "../../../agent/wait.ts";
import { keepDownloads, resumeDownloads, saveDownloads } from "../../files/save-downloads.ts";
import { stageFile } from "../../files/stage-file.ts";
import { checkDestination, fileFailures, folderOrDefault } from "../../files/store-file.ts";
import { linkFailures, pageFailures } from "../read-site.ts";
import { showObservation } from "../show-observation.ts";
import type { SiteLease } from "../site-lease.ts";
import type { SiteRun } from "../site-run.ts";
import { nextRef, observationsOf } from "../stored-pages.ts";
import type { FollowMemo } from "./follow-evidence.ts";
import { gestures, planInput, type StepInput } from "./plan-input.ts";

/** Longer than a load, an action and a read can take together. */
const timeoutMs = 240_000;
/** For each further step of a plan. */
const stepTimeoutMs = 30_000;

const recoverable: Reason[] = [
  ...pageFailures,
  ...linkFailures,
  ...fileFailures,
  "SCOPE_MISSING",
  "PROJECT_NOT_FOUND",
  "PAGE_CHANGED",
  "CONTROL_CHANGED",
  "CONTROL_AMBIGUOUS",
  "CONTROL_UNUSABLE",
  "ACCOUNT_MISMATCH",
  "FOLLOW_UNAVAILABLE",
  "FOLLOW_SPENT",
  "ACTION_DENIED",
  "OPERATOR_DENIED",
];

export function actOnPageTool(run: SiteRun, lease: SiteLease): Tool {
  const { worker, transcript, signal } = run;
  return defineTool({
    name: "act_on_page",
    description:
      "Act on the page last read. Give a whole form with its submit, or a list of like actions, as the steps of one call: the owner approves them together. Returns what each step did, and the page.",
    input: planInput(!!run.seed.workspacePath),
    recoverable,
    async check({ folder }) {
      if (folder) await checkDestination(run, folderOrDefault(folder));
    },
    async run({ steps, folder }, callId) {
      const plan = planOf(run, steps);
      const held = await lease.hold();
      const { leaseId, replica } = held;
      for (const step of plan.steps)
        if (step.gesture === gestures.upload) step.value = await stageFile(run, held, step.value);
      const { effect, page, downloads } = await worker
        .browser(ActingService, replica)
        .act(
          { leaseId, callId, ...plan, firstRef: nextRef(transcript) },
          { signal, timeoutMs: timeoutMs + (steps.length - 1) * stepTimeoutMs },
        );
      // The browser refuses a field that takes a secret, so this is none.
      await transcript.storeTypedText();
      if (effect?.waiting) {
        await keepDownloads(run, held, callId, downloads);
        lease.keepPage();
        return approvalWait;
      }
      const result = resultOf(assertDefined(effect), await showPage(run, page, callId));
      const withFiles = await saveDownloads(run, held, callId, downloads, { result, folder });
      if (isWait(withFiles)) lease.keepPage();
      return withFiles;
    },
    resume: (callId) => resumeDownloads(run, callId),
  });
}

/** A ref stands for the control that the latest observation with that ref showed. */
function planOf({ transcript, site }: SiteRun, given: StepInput[]) {
  if (given.some(({ value }) => value === withheld)) {
    throw refusal(
      "INVALID_REQUEST",
      "Nothing was done: the text was not kept while the run paused. Give it again.",
    );
  }
  const pages = observationsOf(transcript).filter(
    ({ source, siteId }) => siteId === site.id && source.startsWith("path "),
  );
  const pageOf = (ref: number) => {
    const page = pages.findLast(({ fingerprints }) => fingerprints[ref]);
    if (page) return page;
    throw refusal("REF_UNKNOWN", `The page last read has no ref ${ref}. Nothing was done.`);
  };
  const steps = given.map(({ action, ref, value = action === "check" ? "true" : "" }) => ({
    gesture: gestures[action],
    value,
    ref,
    fingerprint: pageOf(ref).fingerprints[ref],
  }));
  return { steps, url: pageOf(assertDefined(given[0]).ref).url };
}

const handleInput = z.string().regex(/^@?\w{1,15}$/);

export function followAccountTool({ worker, signal }: RunContext, lease: SiteLease): Tool {
  return defineTool({
    name: "follow_account",
    description:
      "Follow an X account, or a list of them for one approval, only if the owner asks for it.",
    input: z.object({ handle: z.union([handleInput, z.array(handleInput).min(1).max(20)]) }),
    recoverable,
    async run(input, callId) {
      const [handle, ...moreHandles] = [input.handle].flat().map((one) => one.replace("@", ""));
      const { leaseId, replica } = await lease.hold();
      const { effect } = await worker
        .browser(ActingService, replica)
        .follow(
          { leaseId, callId, handle, moreHandles },
          { signal, timeoutMs: timeoutMs + moreHandles.length * stepTimeoutMs },
        );
      return effect?.waiting ? approvalWait : resultOf(assertDefined(effect));
    },
  });
}

/** A sign-out stops the run as it does in any read. The action is not repeated when the run resumes. */
async function showPage(
  run: SiteRun,
  page: ActResponse["page"],
  callId: string,
): Promise<ToolResult> {
  if (page.case === "observation") return showObservation(run, page.value, `path after ${callId}`);
  const unread = assertDefined(page.value);
  if (unread.reason === "SIGN_IN_NEEDED") throw refusalOf(unread);
  return { text: `The page could not be read afterwards. ${unread.reason}: ${unread.message}` };
}

/** The first line is always the browser's own account of what happened. */
function resultOf(effect: Effect, page?: ToolResult): ToolResult {
  const { result, uncertain, followHandle, stop, wasApproved } = effect;
  const memo: FollowMemo = {
    followResult: followHandle ? result : undefined,
    stoppedPlan: wasApproved && stop && !uncertain ? result : undefined,
    finishedPlan: wasApproved && !stop && !uncertain ? result : undefined,
  };
  const reason = uncertain ? "ACTION_UNCERTAIN" : stop?.reason;
  const account = stop ? `${reason}: ${result}` : result;
  return {
    text: page ? `${account}\n${page.text}` : account,
    links: page?.links,
    memo: Object.assign(memo, page?.memo),
    failure: reason ? { reason, message: result } : undefined,
  };
}

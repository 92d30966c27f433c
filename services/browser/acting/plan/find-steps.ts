// Finds a plan's controls before its first step, on the page that gave their refs or on a fresh load of it.

import { assertDefined } from "#api/assert-defined";
import { failureOf, hasReason, refusalOf } from "#api/refusal";
import { Gesture, type PlanStep } from "#proto/errand/approval/v1/action";
import { nameControl, quote } from "#wording/describe-plan";
import { shorten } from "#wording/shorten";
import { checkNotDenied } from "../../links/denials.ts";
import { linkBookOf } from "../../links/link-book.ts";
import { admitRead, linkAt } from "../../links/loads.ts";
import { scanLinks } from "../../links/scan-links.ts";
import { whileSignedIn } from "../../sign-in/check-signed-in.ts";
import { type LiveStep, lookAround } from "../describe-action.ts";
import { digestOf, mayBeToken } from "../fields.ts";
import { type Control, findByFingerprint, findByRef } from "../find-control.ts";
import { checkMove, checkUsable } from "../gestures.ts";
import { type Call, checkAccount } from "../perform.ts";
import { hindered, notDone } from "../refusals.ts";
import { changedFields, differencesAtStart } from "./differences.ts";
import { describeLookalikes } from "./lookalikes.ts";
import { awaitsConfirm, liveView, type Plan, plannedView } from "./plan.ts";

type PlanRequest = Pick<Plan, "call" | "url" | "steps"> & Partial<Pick<Plan, "action">>;

/** Refuses a plan that could not work, before anyone is asked about it. */
export async function findSteps(request: PlanRequest): Promise<LiveStep[]> {
  const { call, steps } = request;
  const live = await lookAtAll(request, (await findKept(request)) ?? (await findAfresh(request)));
  await forEachStep(request, async (index) => {
    const { control, move } = assertDefined(live[index]);
    await checkMove(call, control, move);
    // A later control may be disabled or covered until the steps before it are taken.
    if (index === 0) await checkUsable(call, control);
    if (steps.length > 1 && move.gesture === Gesture.CLICK && control.facts.follow)
      throw notDone(
        "INVALID_REQUEST",
        "a profile's own Follow is clicked alone. Use follow_account.",
      );
  });
  return live;
}

/** Refuses, and says how, unless the page is as the owner was shown it. */
export async function findApprovedSteps(plan: Plan): Promise<LiveStep[]> {
  const isResumed = awaitsConfirm(plan.action);
  // This service put the page's address in the approval, and would have withheld one that acts. So it is
  // a read, though no page has offered it to this lease and it may end in "delete".
  linkBookOf(plan.call.lease).addKnownRead(plan.action.url);
  const kept = await findKept(plan).catch((error: unknown) => {
    // The plan's own earlier steps may have replaced its controls.
    if (!isResumed) throw error;
  });
  let live = await lookAtAll(plan, kept ?? (await findAfresh(plan)));
  // This page has the effects of those steps, so it is judged step by step, like any plan under way.
  if (kept && isResumed) return live;

  const suspects = kept ? [] : suspectedTokens(plan, live);
  if (suspects.length > 0) live = await lookAtAll(plan, await findAfresh(plan, { reload: true }));
  const differences = live.flatMap((one, index) => {
    const now = liveView(plan.call.lease, one);
    const isToken = (key: string) =>
      suspects.some(
        (suspect) =>
          suspect.index === index &&
          suspect.key === key &&
          now.live.some(
            (field) =>
              field.key === key && mayBeToken(field) && digestOf(field.value) !== suspect.digest,
          ),
      );
    return differencesAtStart(plannedView(plan, index), now, isToken);
  });
  if (differences.length > 0)
    throw notDone(
      "PLAN_CHANGED",
      `the page differs from what was approved: ${listDifferences(differences)}.`,
    );
  const account = await checkAccount(plan.call, {});
  if ((plan.call.lease.site.account || account) !== plan.action.account)
    throw notDone(
      "ACCOUNT_MISMATCH",
      "the page shows another account than the one that was approved.",
    );
  return live;
}

export function listDifferences(differences: string[]): string {
  return shorten([...new Set(differences)].join("; "), 1500);
}

/** Hidden fields that have changed, and look random. One is a token if a second load changes it again. */
function suspectedTokens(plan: Plan, live: LiveStep[]) {
  return live.flatMap((one, index) => {
    const now = liveView(plan.call.lease, one);
    return changedFields(plannedView(plan, index).fields, now.fields).flatMap(({ key, was }) => {
      const field = now.live.find((other) => other.key === key);
      return was && field?.kind === "hidden" && mayBeToken(field)
        ? { index, key, digest: digestOf(field.value) }
        : [];
    });
  });
}

/** Undefined if the page that gave the refs has been given up. */
async function findKept(request: PlanRequest): Promise<Control[] | undefined> {
  const found = await forEachStep(request, (index) =>
    findByRef(request.call, assertDefined(request.steps[index]).ref),
  );
  return found.every((control) => control !== undefined) ? found : undefined;
}

/** Each control must be the only one of its kind. */
async function findAfresh(request: PlanRequest, { reload = false } = {}): Promise<Control[]> {
  const { call, url, steps } = request;
  if (reload || !isOpen(call, url)) await loadPage(call, url);
  const controls = await forEachStep(request, (index) =>
    findByFingerprint(call, assertDefined(steps[index]).fingerprint),
  );
  if (!isOpen(call, url)) throw hindered("navigated");
  return controls;
}

export function isOpen({ lease, tab }: Call, url: string): boolean {
  return tab.page.url().startsWith("http") && linkBookOf(lease).pageUrl(tab.page.url()) === url;
}

export async function loadPage({ service, lease, tab }: Call, url: string): Promise<void> {
  const page = await linkAt(lease, url);
  checkNotDenied(service, "act_on_page", page.url);
  await admitRead({ service, lease, tool: "act_on_page" }, page);
  await whileSignedIn(service, lease, () => tab.goto(page.url));
}

async function lookAtAll(request: PlanRequest, controls: Control[]): Promise<LiveStep[]> {
  const { call, steps } = request;
  linkBookOf(call.lease).learn(await scanLinks(call.tab));
  return forEachStep(request, (index) =>
    lookAround(call, assertDefined(controls[index]), assertDefined(steps[index])),
  );
}

/** A refusal then says which step it is about. */
async function forEachStep<Result>(
  { call, steps, action }: PlanRequest,
  work: (index: number) => Promise<Result>,
) {
  const results: Result[] = [];
  for (const [index, { ref }] of steps.entries()) {
    try {
      results.push(await work(index));
    } catch (error) {
      const planned = action?.steps[index];
      const isAboutControl = hasReason(
        error,
        "CONTROL_CHANGED",
        "CONTROL_AMBIGUOUS",
        "CONTROL_UNUSABLE",
        "INVALID_REQUEST",
      );
      if (!isAboutControl || (!planned && steps.length === 1)) throw error;
      const about = planned
        ? await describeMissing(call, planned, error)
        : `That is step ${index + 1}, ref ${ref}.`;
      const failure = failureOf(error);
      throw refusalOf({ ...failure, message: `${failure.message} ${about}` });
    }
  }
  return results;
}

async function describeMissing(call: Call, { control }: PlanStep, error: unknown): Promise<string> {
  const approved = `Approved was ${nameControl(control)}${control?.row ? ` in ${quote(control.row)}` : ""}.`;
  const others =
    hasReason(error, "CONTROL_CHANGED") && (await describeLookalikes(call, assertDefined(control)));
  return others ? `${approved} The page now has ${others}.` : approved;
}

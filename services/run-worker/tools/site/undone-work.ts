// A task that works through items, such as invoices, is shown each one only until a run remembers it.
// So a run that did not finish its work remembers nothing, or the next would find "nothing new".

import type { Reason } from "#api/refusal";
import type { Step, ToolStep } from "../../agent/transcript.ts";
import { owesFile } from "../files/unsaved.ts";
import type { FollowMemo } from "./acting/follow-evidence.ts";

/** Another try would be refused too. */
const refusals = new Set<string>([
  "APPROVAL_DENIED",
  "ACTION_DENIED",
  "OPERATOR_DENIED",
  "SCOPE_MISSING",
] satisfies Reason[]);

const workingTools = ["save_file", "act_on_page", "write_file", "edit_file"];

const callsOf = (steps: Step[]) => steps.filter((step) => step.kind === "tool");

/** Whether the items that a run was shown must be new to the next run too. */
export function leavesWorkUndone(steps: Step[]): boolean {
  const calls = callsOf(steps);
  if (owesFile(calls)) return true;
  const work = calls.filter(({ toolName }) => workingTools.includes(toolName));
  // An action that may have taken effect must not be proposed again.
  if (work.some(({ failure }) => failure?.reason === "ACTION_UNCERTAIN")) return false;
  if (work.length > 0 && wasCutShort(steps)) return true;
  return !!work.at(-1)?.skipped || owesAction(work);
}

/** A plan that failed before its approval is usually put right by the next, so only the last of those counts. */
function owesAction(calls: ToolStep[]): boolean {
  const actions = calls.filter(({ toolName }) => toolName === "act_on_page");
  return actions.some((action) => {
    const { stoppedPlan } = (action.memo ?? {}) as FollowMemo;
    if (!action.failure || refusals.has(action.failure.reason)) return false;
    return !!stoppedPlan || action === actions.at(-1);
  });
}

/** Whether a limit took the tools from a model that was using them. */
function wasCutShort(steps: Step[]): boolean {
  const isAtLimit = steps.some((step) => step.kind === "model" && step.lastBy);
  return isAtLimit && callsOf(steps).some(({ isAhead }) => !isAhead);
}

/** The model is asked to say so too, but may not, and cannot in a result that must fit a schema. */
export function describeCutShort(steps: Step[]): string[] {
  return wasCutShort(steps) ? ["The run reached a limit of its budget, so work may be left."] : [];
}

import { inOwnersWords } from "#wording/in-owners-words";
import type { ToolStep, Transcript } from "../../../agent/transcript.ts";

export interface FollowMemo {
  /** The browser's account of a follow. */
  followResult?: string;
  /** The browser's account of a plan that the owner approved, and that did not reach its end. */
  stoppedPlan?: string;
  /** The same, of one that did. */
  finishedPlan?: string;
}

/** What became of each follow and each stopped plan in a run, as Markdown. These are Errand's words, never a model's. */
export function followEvidence(transcript: Transcript): string[] {
  const lines = transcript.toolSteps().flatMap((step) => statementOf(step) ?? []);
  return [...new Set(lines)].map(forOwner);
}

/** What else the owner must hear of a run's actions if its model gives no answer, as Markdown. */
export function untoldActions(steps: ToolStep[]): string[] {
  const actions = steps.filter(({ toolName }) => toolName === "act_on_page");
  const lines = actions.flatMap((step) => {
    const { finishedPlan } = (step.memo ?? {}) as FollowMemo;
    if (statementOf(step)) return [];
    if (finishedPlan) return `What you approved was done. ${finishedPlan}`;
    // An earlier failure may have been made good by the next try.
    if (!step.failure || step !== actions.at(-1)) return [];
    return `An action on the page did not go through. ${step.failure.message}`;
  });
  return lines.map(forOwner);
}

function forOwner(line: string): string {
  return asMarkdown(inOwnersWords(line)).replaceAll("\n", "\n- ");
}

export function asMarkdown(text: string): string {
  return text.replace(/[\\*[\]<>~]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}

function statementOf({ toolName, input, memo, failure }: ToolStep): string | string[] | undefined {
  const { followResult: result, stoppedPlan } = (memo ?? {}) as FollowMemo;
  if (stoppedPlan) return `What you approved did not go through. ${stoppedPlan}`;
  if (toolName === "act_on_page" && !result && failure?.reason === "ACTION_UNCERTAIN")
    return `Uncertain about an action on the page. ${failure.message}`;
  if (result || toolName !== "follow_account" || !failure) return result?.split("\n");
  const handles = [Object(input).handle]
    .flat()
    .flatMap((one) => /^@?(\w{1,15})$/.exec(String(one))?.[1] ?? []);
  if (handles.length === 0) return undefined;
  const named = handles.map((handle) => `@${handle}`).join(", ");
  if (failure.reason !== "ACTION_UNCERTAIN")
    return `Did not follow ${named} (${failure.reason}). ${failure.message}`;
  return handles.length === 1
    ? `Uncertain about ${named}: the click was allowed once and its result was lost. It is not clicked again; look at the profile.`
    : `Uncertain about ${named}. ${failure.message}`;
}

import { expect, test } from "vitest";
import type { Step } from "../../agent/transcript.ts";
import { describeCutShort, leavesWorkUndone } from "./undone-work.ts";

const call = (toolName: string, reason?: string, more = {}) =>
  ({ kind: "tool", toolName, failure: reason && { reason, message: "" }, ...more }) as Step;
const act = (reason?: string, more = {}) => call("act_on_page", reason, more);
const stopped = (reason: string) => act(reason, { memo: { stoppedPlan: "Stopped." } });
const entryPage = call("read_site", undefined, { isAhead: true });
const lastTurn = { kind: "model", lastBy: "STEP_LIMIT" } as Step;

test.each<[string, Step[], boolean]>([
  ["a finished plan", [act()], false],
  ["an approved plan that stopped", [stopped("STEP_FAILED")], true],
  ["the same, before a plan for another item", [stopped("STEP_FAILED"), act()], true],
  ["a plan that never began", [act("CONTROL_CHANGED")], true],
  ["the same, put right", [act("CONTROL_CHANGED"), act()], false],
  ["a denied plan", [act("APPROVAL_DENIED")], false],
  ["an action that may have taken effect", [act("ACTION_UNCERTAIN"), lastTurn], false],
  ["saving that a limit cut short", [call("save_file"), lastTurn], true],
  ["a save with no room", [call("save_file", "CONTEXT_EXCEEDED", { skipped: true })], true],
  ["a briefing written at a limit", [call("read_site"), lastTurn], false],
])("%s", (_, steps, isUndone) => expect(leavesWorkUndone([entryPage, ...steps])).toBe(isUndone));

test("a limit is noted only if the model had been using its tools", () => {
  expect(describeCutShort([entryPage, call("read_site"), lastTurn])).toHaveLength(1);
  expect(describeCutShort([entryPage, lastTurn])).toEqual([]);
});

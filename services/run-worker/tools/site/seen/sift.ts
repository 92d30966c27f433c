import { create } from "@bufbuild/protobuf";
import { defuseRefs } from "#observation/refs";
import {
  type Block,
  BlockSchema,
  ListEnd,
  type Observation,
} from "#proto/errand/browser/v1/observation";
import { ReportMode } from "#proto/errand/common/v1/execution";
import type { Finding } from "./findings.ts";
import type { OldValues } from "./old-values.ts";

/** A read that stops short has missed something if this many items at its edge held a new one. */
const edgeItems = 10;
const maxOldText = 500;

/** Why a known item may be news all the same, as the model is told it. */
const reminderNotes = {
  date: "Items marked [shown before] are not new, but name a day. Mention one only if today's date makes it what the instruction asks for.",
  instruction:
    "Items marked [shown before] are not new, but the instruction has changed since. Mention one only if it meets a condition that the instruction sets.",
};

/** Known items that are put to the model again. */
export interface Reminder {
  items: Set<Finding>;
  cause: keyof typeof reminderNotes;
}

/** Why a read may have missed news. */
export type Shortfall = "count" | "button" | "deadline" | "size";

export interface Sifted {
  /** What the model is to be given of each finding. Those that are left out are absent. */
  shown: Map<Finding, Block>;
  notes: string[];
  /** All of the page has been shown before, and nothing was left unread that could be news. */
  isQuiet: boolean;
  shortfall?: Shortfall;
}

export function isNews({ state, sighting }: Pick<Finding, "state" | "sighting">): boolean {
  return state !== "known" && !sighting.advertisement;
}

/** Old values, with what it takes to tell their times. */
type History = OldValues & { nowMs: number; timeOf(epochMs: number): string };

/** Leaves out the items that a task has been shown, but for those of `reminder`. The rest of a page always stays. */
export function sift(
  observation: Observation,
  findings: Finding[],
  report: ReportMode,
  history?: History,
  reminder?: Reminder,
): Sifted {
  const isLeftOut = (one: Finding) =>
    report !== ReportMode.ALL && one.isItem && one.state === "known" && !reminder?.items.has(one);
  const differs = (one: Finding) => isNews(one) || (!one.isItem && !!history?.replaced.has(one));
  const leftOut = findings.filter(isLeftOut).length;
  const gone = (history?.goneLines ?? []).map(
    (sighting): Finding => ({ sighting, isItem: false, state: "gone" }),
  );
  const all = [...findings, ...gone];
  const lines = all.filter(({ isItem }) => !isItem);
  const marksNew = report !== ReportMode.ALL && lines.some(({ state }) => state !== "new");
  const shown = all.filter((one) => !isLeftOut(one));
  const isRestKnown = report !== ReportMode.ALL && lines.length > 0 && !lines.some(differs);
  const hasOldValues = shown.some(
    (one) => one.state === "gone" || one.state === "changed" || history?.replaced.has(one),
  );
  const shortfall = shortfallOf(observation, findings);
  const blockFor = (one: Finding): Block => {
    const block = blockOf(one, observation, marksNew, history);
    return reminder?.items.has(one) ? { ...block, text: `${block.text} [shown before]` } : block;
  };
  return {
    shown: new Map(shown.map((one) => [one, blockFor(one)])),
    notes: [
      ...(leftOut
        ? [`Items that earlier runs were shown, reported or not, are left out: ${leftOut}.`]
        : []),
      ...(reminder ? [reminderNotes[reminder.cause]] : []),
      ...(isRestKnown ? ["The rest of the page is as it was on the last run."] : []),
      ...(history && hasOldValues ? [explainOldValues(history)] : []),
    ],
    isQuiet: report !== ReportMode.ALL && !all.some(differs) && !shortfall && !reminder,
    shortfall,
  };
}

function explainOldValues({ thenMs, nowMs, timeOf }: History): string {
  return `"was" and "gone" give the page on ${timeOf(thenMs)}; the rest is from ${timeOf(nowMs)}. Give old and new values. A value that returns is a new change, even if you have told of it before.`;
}

function shortfallOf(
  { listEnd, cut, gapIndex, growsAtEnd }: Observation,
  findings: Finding[],
): Shortfall | undefined {
  if (listEnd === ListEnd.DEADLINE) return "deadline";
  // What is new may be anywhere in the part that was cut, however old the rest is.
  if (cut) return "size";
  const items = findings.filter(({ isItem, block }) => isItem && block);
  const isNewAtEnd = items.slice(-edgeItems).some(isArrival);
  const hasGap = gapIndex !== undefined;
  if (hasGap && items.slice(gapIndex, gapIndex + edgeItems).some(isArrival)) return "count";
  // In a list that starts with its newest, known items at the end show that the rest is older still.
  if (!isNewAtEnd && !growsAtEnd) return undefined;
  if (listEnd === ListEnd.BUTTON) return "button";
  return listEnd === ListEnd.COUNT && !hasGap ? "count" : undefined;
}

/** An item whose counters have moved says nothing of what lies beyond it. */
function isArrival({ state, sighting }: Finding): boolean {
  return state === "new" && !sighting.advertisement;
}

function blockOf(
  finding: Finding,
  { links }: Observation,
  marksNew: boolean,
  history?: History,
): Block {
  const { block, sighting, state, newTargets = [], isItem } = finding;
  const replaced = history?.replaced.get(finding);
  const was = finding.was ?? replaced?.text;
  const when = replaced?.atMs ? ` (on ${history?.timeOf(replaced.atMs)})` : "";
  if (!block) return create(BlockSchema, { text: `[gone: ${quote(sighting.text)}]` });
  const moved = Object.entries(links).flatMap(([ref, url]) =>
    newTargets.includes(url) ? [ref] : [],
  );
  const notes = [
    was !== undefined && was !== sighting.text && `was: ${quote(was)}${when}`,
    finding.was === sighting.text && `leads somewhere new: ${moved.join(", ")}`,
    state === "new" && !replaced && !isItem && marksNew && "new",
  ].filter(Boolean);
  return { ...block, text: [block.text, ...notes.map((note) => `[${note}]`)].join(" ") };
}

function quote(text: string): string {
  const start = text.length > maxOldText ? `${text.slice(0, maxOldText).toWellFormed()}…` : text;
  return defuseRefs(start).replaceAll("\n", " ");
}

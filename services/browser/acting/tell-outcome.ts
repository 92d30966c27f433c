// Puts what the browser saw of a move into words.

import { defuseRefs } from "#observation/refs";
import { Gesture } from "#proto/errand/approval/v1/action";
import { describeSize } from "#wording/file-size";
import { shorten } from "#wording/shorten";
import type { ControlFacts } from "../in-page/acting/describe.ts";
import type { ReadBack } from "../in-page/acting/values.ts";
import type { Sight, Write } from "./aftermath.ts";
import type { Move } from "./classify.ts";
import type { Uploaded } from "./upload.ts";

export interface Outcome {
  /** One line, for the model and the audit trail. */
  result: string;
  /** The site may or may not have got the move. */
  uncertain: boolean;
  /** The field holds something else, or the form was held back or refused. No step should build on it. */
  failed: boolean;
}

export interface Seen {
  move: Move;
  facts: Pick<ControlFacts, "role" | "name" | "traits">;
  isWhole: boolean;
  before: Sight | undefined;
  after: Sight | undefined;
  /** For a move that gives a value. "gone" if the field has left the page. */
  readBack?: ReadBack | "gone";
  upload?: Uploaded;
  writes: Write[];
  /** A click or a key that is meant to change something, so that its writes are its result. */
  isCommand: boolean;
  /** The address of a pop-up that the move opened in vain. */
  closedPopUp?: string;
  /** The move should have posted a form, and the site got no request. */
  isFormOwed: boolean;
}

/** Takes secrets out of a page's text and of its address. */
export interface Screens {
  text: (text: string) => string;
  url: (url: string) => string;
}

type Quote = (text: string) => string;

const maxQuoteLength = 160;
const maxQuotes = 3;
/** No answer, or only a gateway's, behind which the site may have done the work. */
const lostStatuses = [0, 502, 504];
const unclear =
  "Uncertain: the input was sent once, but the page changed or failed meanwhile. Look whether it took effect; do not repeat it.";
const clock = /\d{1,2}:\d\d(:\d\d)?(\.\d+)?|\d+ ?(s|secs?|seconds?|m|mins?|minutes?) ago/g;

export function tellOutcome(seen: Seen, screens: Screens): Outcome {
  const { before, after, readBack, writes } = seen;
  // The page chooses these words, and they stand outside the mark around its text.
  const quote: Quote = (text) => {
    const safe = defuseRefs(screens.text(text)).replace(/<(?=\/?untrusted)/gi, "‹");
    return JSON.stringify(shorten(safe, maxQuoteLength));
  };
  if (!seen.isWhole || !after) return { result: unclear, uncertain: true, failed: false };
  const submits = seen.facts.traits.includes("submit") || seen.move.value === "Enter";
  const objections = submits && !readBack && writes.length === 0 ? after.objections : [];
  const changes = [
    ...objections
      .slice(0, maxQuotes)
      .map(({ name, message }) => `The form was not sent: ${quote(name)} says ${quote(message)}.`),
    // A value that is read back says more than how its control is drawn.
    ...(before
      ? tellChanges(readBack ? { ...before, look: after.look } : before, after, quote, screens)
      : []),
  ];
  const isQuiet = changes.length === 0 && !readBack && !seen.upload && !!before;
  const commanded = seen.isCommand
    ? writes.filter(({ status, isWithdrawn }) => status || !isWithdrawn)
    : [];
  // A page may also report each click, or poll, so one bad answer among good ones is only told.
  const isEvery = (test: (write: Write) => boolean) =>
    commanded.length > 0 && commanded.every(test);
  const isLost =
    writes.some(({ status, loadsPage }) => loadsPage && !status) ||
    commanded.some(({ status = -1 }) => lostStatuses.includes(status)) ||
    isEvery(({ status }) => !status);
  const { closedPopUp } = seen;
  const isFormUnseen = seen.isFormOwed && objections.length === 0;
  return {
    result: [
      tellMove(seen, quote),
      ...changes,
      isQuiet && "Nothing changed on the page.",
      closedPopUp !== undefined &&
        `It opened a pop-up${closedPopUp.startsWith("http") ? ` for ${quote(screens.url(closedPopUp))}` : ""}, which was closed unloaded.`,
      tellWrites(writes),
      isFormUnseen &&
        "No request for the form was seen, so it may not have been sent; look before you repeat it.",
    ]
      .filter(Boolean)
      .join(" "),
    uncertain: isLost || (isFormUnseen && (!before || looksBusy(before, after))),
    failed:
      objections.length > 0 ||
      isEvery(({ status = 0 }) => status >= 400) ||
      (!!seen.upload && writes.some(({ status }) => !status || status >= 400)) ||
      (typeof readBack === "object" && !readBack.isAsGiven) ||
      writes.some(({ status = 0, loadsPage }) => loadsPage && status >= 400),
  };
}

function tellMove({ move, facts, readBack, upload }: Seen, quote: Quote): string {
  const name = quote(facts.name);
  if (upload) {
    const file = `${quote(upload.name)} (${describeSize(upload.size)})`;
    return upload.isInField
      ? `${name} now holds ${file}.`
      : `${name} was given ${file}, and the page took it out of the field.`;
  }
  if (!readBack)
    return move.gesture === Gesture.PRESS
      ? `Pressed ${move.value} in ${name}.`
      : `Clicked ${name}.`;
  if (readBack === "gone")
    return `${name} took the input and left the page, so it was not read back.`;
  const { value, isAsGiven, objection } = readBack;
  if (move.gesture === Gesture.CHECK)
    return `${name} is ${isAsGiven ? "now" : "still"} ${value === "true" ? "checked" : "unchecked"}.`;
  const holds = isAsGiven
    ? `${name} now holds ${quote(value)}.`
    : `${name} did not take ${quote(move.value)}: it holds ${quote(value)}.`;
  return objection ? `${holds} It says ${quote(objection)}.` : holds;
}

function tellChanges(before: Sight, after: Sight, quote: Quote, screens: Screens): string[] {
  const list = (lines: string[]) => {
    const more = lines.length > maxQuotes ? ` and ${lines.length - maxQuotes} more` : "";
    return `${lines.slice(0, maxQuotes).map(quote).join(", ")}${more}`;
  };
  const appeared = onlyIn(after.lines, before.lines);
  const gone = onlyIn(before.lines, after.lines);
  const messages = appeared.filter((line) => after.messages.includes(line));
  const isLoaded = before.documentId !== after.documentId;
  const hasMoved = before.url !== after.url;
  const address = `The address is now ${screens.url(after.url).slice(0, 300)}, titled ${quote(after.title)}.`;
  if (isLoaded && hasMoved)
    return messages.length > 0 ? [address, `It says ${list(messages)}.`] : [address];
  const told = [
    hasMoved && address,
    isLoaded && `A page titled ${quote(after.title)} was loaded at the same address.`,
    appeared.length > 0 && `Appeared: ${list([...new Set([...messages, ...appeared])])}.`,
    gone.length > 0 && appeared.length <= maxQuotes && `Gone: ${list(gone)}.`,
  ].filter((sentence) => sentence !== false);
  return told.length === 0 && before.look !== after.look
    ? ["The control is drawn differently now."]
    : told;
}

/** The lines that one list has more often than another. A clock that has ticked is the same line. */
function onlyIn(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  const add = (line: string, count: number) => {
    const key = line.replace(clock, "");
    counts.set(key, (counts.get(key) ?? 0) + count);
    return counts.get(key) ?? 0;
  };
  for (const line of others) add(line, 1);
  return lines.filter((line) => add(line, -1) < 0);
}

export function showsChange(before: Sight, after: Sight): boolean {
  const same = (text: string) => text;
  return (
    after.objections.length > 0 ||
    tellChanges(before, after, same, { text: same, url: same }).length > 0
  );
}

/** After a submit: the page has not answered, or has only disabled something or said "Sending…". */
export function looksBusy(before: Sight, after: Sight): boolean {
  if (before.url !== after.url || after.objections.length > 0) return false;
  const appeared = onlyIn(after.lines, before.lines);
  if (appeared.length === 0) return onlyIn(before.lines, after.lines).length <= 1;
  return appeared.every((line) => /(…|\.\.\.)$|\bdisabled\b[\w, ]*\)$/.test(line));
}

/** The worst answer counts, since a page often looks the same whether or not the site agreed. */
function tellWrites(writes: Write[]): string {
  const write = writes.find(({ status }) => !status || status >= 400) ?? writes[0];
  if (!write) return "";
  const { method, status } = write;
  if (status === undefined) return `The site has not answered a ${method} yet; do not repeat it.`;
  if (status === 0) return `A ${method} to the site got no answer; look whether it took effect.`;
  return `The site ${status >= 400 ? "refused" : "answered"} a ${method} with ${status}.`;
}

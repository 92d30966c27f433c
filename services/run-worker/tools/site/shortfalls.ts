// Errand's own words on what a task's run left unread. No model writes them, or can leave them out.

import { refusal } from "#api/refusal";
import { describeCuts } from "#observation/cuts";
import { isOutsideTrouble } from "#tasks/outside-trouble";
import type { ToolStep } from "../../agent/transcript.ts";
import { causeInWords } from "../cause-in-words.ts";
import { asMarkdown } from "./acting/follow-evidence.ts";
import type { GivenRead } from "./seen/page-read.ts";
import { isNews, type Shortfall } from "./seen/sift.ts";

const explanations: Record<Shortfall, (items: number, read: GivenRead) => string> = {
  count: (items) =>
    `There were more items than the ${items} that Errand read. The task sets how many items are read.`,
  button: (items) =>
    `There were more items than the ${items} that Errand read, behind a button that a read may not press.`,
  deadline: () =>
    "There were more items, or may have been: the read ran out of time while the page was loading.",
  size: (_, { cuts }) => describeCuts(cuts),
};

/** A read that ran out of time before it found any news has nothing to tell, and fails. */
export function checkFoundSomething(reads: GivenRead[]): void {
  const hasNewItems = ({ entries }: GivenRead) => entries.some((one) => one.isItem && isNews(one));
  if (reads.some((read) => read.shortfall === "deadline" && !hasNewItems(read)))
    throw readIncomplete();
}

export function readIncomplete() {
  return refusal(
    "READ_INCOMPLETE",
    "The read ran out of time before it found anything new, so there may be news that it did not reach. Run the task again later.",
  );
}

export function shortfallsOf(reads: GivenRead[], namesSites = false): string[] {
  // A page is read again after each action on it, and needs saying only once.
  const isFirst = (read: GivenRead) =>
    read === reads.find(({ url, shortfall }) => url === read.url && shortfall === read.shortfall);
  const lines = reads.flatMap((read) => {
    const items = read.entries.filter(({ isItem, state }) => isItem && state !== "gone");
    return [
      ...(read.shortfall && isFirst(read)
        ? [explanations[read.shortfall](items.length, read)]
        : []),
      ...describeUnshown(read),
    ].map((line) => (namesSites ? `${asMarkdown(read.siteName)}: ${line}` : line));
  });
  return [...new Set(lines)];
}

/** What was read and did not fit. Menus, advertisements and the known lines of a page are no loss. */
function describeUnshown(read: GivenRead): string[] {
  const unshown = read.entries.filter(
    ({ page, sighting }) =>
      page !== undefined &&
      !read.given.has(page) &&
      !sighting.advertisement &&
      !sighting.peripheral,
  );
  const items = unshown.filter(({ isItem }) => isItem);
  if (items.some(({ state }) => state === "known"))
    return [`There were more items than the model looked at: it left out ${items.length}.`];
  if (items.length > 0)
    return [
      `There were more new items than the model looked at: ${items.length} wait for the next run.`,
    ];
  return unshown.some(isNews) ? ["There was more on the page than the model looked at."] : [];
}

/** An instruction may be about another page than the entry page, and then the answer can only be an apology. */
export function describeFailedReads(steps: ToolStep[]): string[] {
  const asked = steps.filter(({ toolName, isAhead }) => toolName === "read_site" && !isAhead);
  const failure = asked.at(-1)?.failure;
  if (!failure || !isOutsideTrouble(failure) || asked.some((step) => !step.failure)) return [];
  return [`A page that the model asked for could not be read: ${causeInWords(failure.reason)}.`];
}

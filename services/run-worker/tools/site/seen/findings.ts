import { leadsNowhere } from "#observation/leads-nowhere";
import { type Block, ListEnd, type Observation } from "#proto/errand/browser/v1/observation";
import { findGone } from "./gone.ts";
import { groupBy, type IsSame, Matcher, pairUp } from "./match.ts";
import { fingerprint, type Memory } from "./memory.ts";
import { isRestAsOlder, matchOlderRecords, olderTextAt } from "./older-records.ts";
import { markPositions, type Sighting, sightingOf } from "./sighting.ts";

/** An item or a line of a page, and how it stands to what the task has been shown before. */
export interface Finding {
  sighting: Sighting;
  isItem: boolean;
  state: "known" | "new" | "changed" | "gone";
  /** Absent for what has gone. */
  block?: Block;
  /** For what has changed: its text on the last run. */
  was?: string;
  /** For what has changed: the links that it did not have. */
  newTargets?: string[];
  /** For an item with a link: the record that is to hold it. */
  recordId?: string;
  /** The record of Errand 0.2.0 that it replaces. */
  olderId?: string;
}

/** Compares a page with a task's memory. Only `tellsChanges` gives anything as changed or gone. */
export function compare(
  observation: Observation,
  memory: Memory,
  tellsChanges: boolean,
  nowMs: number,
): Finding[] {
  // Whether a script's link is given as a link or as a button depends on the run, and is no change.
  const page = observation.url.replace(/#.*/s, "");
  const findings = observation.blocks.map((block): Finding => {
    const sighting = sightingOf(block, observation.links);
    sighting.links = sighting.links.filter((url) => !leadsNowhere.test(url.replace(page, "")));
    return { sighting, block, isItem: !!block.item, state: "new" };
  });
  const items = findings.filter(({ isItem }) => isItem);
  const lines = findings.filter(({ isItem }) => !isItem);
  markPositions(sightingsOf(items));
  const matcher = new Matcher(memory, sightingsOf(items), nowMs);

  for (const [key, group] of groupBy(items, ({ sighting }) => matcher.keyOf(sighting.url)))
    compareAtLink(key, group, memory, matcher, tellsChanges);
  markKnown(lines, memory.page?.lines ?? [], matcher.isSame(tellsChanges));
  markKnownToOlder(observation, findings, memory, matcher);
  if (!tellsChanges) return findings;

  for (const item of items.filter(({ state }) => state === "new")) {
    const isRecorded = matcher.recordAt(matcher.keyOf(item.sighting.url));
    item.was = isRecorded ? undefined : olderTextAt(item.sighting.url, memory.older);
    if (item.was) item.state = "changed";
  }
  if (!memory.page) return findings;
  const lostItems = markChanged(items, memory.page.items, matcher);
  const lostLines = markChanged(lines, memory.page.lines, matcher);
  const gone =
    (isItem: boolean) =>
    (sighting: Sighting): Finding => ({ sighting, isItem, state: "gone" });
  if (!wasReadWhole(observation)) return findings;
  const goneItems = findGone(lostItems, items.length > 0, sightingsOf(lines));
  // Beside a list, lines come and go by themselves. Without one, they are all that a page says.
  const hasList = items.length > 0 || memory.page.items.length > 0;
  const goneLines = lostLines.filter(({ rowId, peripheral }) => rowId || !(hasList || peripheral));
  return [...findings, ...goneItems.map(gone(true)), ...goneLines.map(gone(false))];
}

export function wasReadWhole({ cut, gapIndex, listEnd }: Observation): boolean {
  const isAtEnd = listEnd === ListEnd.COMPLETE || listEnd === ListEnd.UNSPECIFIED;
  return isAtEnd && !cut && gapIndex === undefined;
}

function sightingsOf(findings: Finding[]): Sighting[] {
  return findings.map(({ sighting }) => sighting);
}

/** Items without a link have the key "", and are compared with those of the page's last read. */
function compareAtLink(
  key: string,
  group: Finding[],
  memory: Memory,
  matcher: Matcher,
  tellsChanges: boolean,
): void {
  if (!key) {
    const before = memory.page?.items.filter(({ url }) => !url) ?? [];
    markKnown(group, before, matcher.isSame(tellsChanges));
    return;
  }
  const record = matcher.recordAt(key);
  const isOwn = record?.pageId === memory.pageId;
  for (const item of group)
    item.recordId = isOwn ? record.id : fingerprint(`${memory.pageId} ${key}`);
  if (!record) return;
  const left = markKnown(group, record.sightings, matcher.isSame(tellsChanges, record.seenAtMs));
  const [item, ...others] = group.filter(({ state }) => state === "new");
  // Where several items share a link, nothing says which became which.
  if (tellsChanges && isOwn && item && left[0] && others.length + left.length === 1)
    setChanged(item, left[0], matcher);
}

/** Returns those of `before` that are no longer there. */
function markKnown(findings: Finding[], before: Sighting[], isSame: IsSame) {
  const pairs = pairUp(before, sightingsOf(findings), isSame);
  for (const finding of findings) if (pairs.has(finding.sighting)) finding.state = "known";
  const paired = new Set(pairs.values());
  return before.filter((was) => !paired.has(was));
}

function markKnownToOlder(
  observation: Observation,
  findings: Finding[],
  memory: Memory,
  matcher: Matcher,
) {
  if (memory.older.length === 0) return;
  // Today's records know better, where there are any.
  const open = findings.filter(({ sighting: { url, rowId }, isItem }) =>
    url ? !matcher.recordAt(matcher.keyOf(url)) : !memory.page && (isItem || rowId),
  );
  const matches = matchOlderRecords(sightingsOf(open), memory.older);
  const isRestKnown = !memory.page && isRestAsOlder(observation, memory.older);
  for (const finding of findings) {
    finding.olderId = matches.get(finding.sighting)?.id;
    if (finding.olderId || (isRestKnown && !finding.isItem)) finding.state = "known";
  }
}

/**
 * Finds what each new thing was on the page's last read: the same words with other links, the same
 * row, or much the same words. Returns those of `before` that nothing now stands for.
 */
function markChanged(findings: Finding[], before: Sighting[], matcher: Matcher): Sighting[] {
  const sameWords = matcher.isSame(false);
  const sameRow: IsSame = (was, now) => !!now.rowId && was.rowId === now.rowId;
  const alike: IsSame = (was, now) =>
    !was.url && !now.url && !now.rowId && areAlike(was.text, now.text);
  let lost = findLost(findings, before, matcher);
  for (const isSuccessor of [sameWords, sameRow, alike]) {
    const fresh = findings.filter(({ state }) => state === "new");
    const pairs = pairUp(lost, sightingsOf(fresh), isSuccessor);
    for (const finding of fresh) {
      const was = pairs.get(finding.sighting);
      if (was) setChanged(finding, was, matcher);
    }
    const paired = new Set(pairs.values());
    lost = lost.filter((was) => !paired.has(was));
  }
  return lost;
}

/** Those of `before` whose link is no longer on the page, or without a link, whose words are not. */
function findLost(findings: Finding[], before: Sighting[], matcher: Matcher): Sighting[] {
  const links = new Set(findings.map(({ sighting }) => matcher.keyOf(sighting.url)));
  const linkless = (sightings: Sighting[]) => sightings.filter(({ url }) => !url);
  const known = sightingsOf(findings.filter(({ state }) => state === "known"));
  const kept = new Set(pairUp(linkless(before), linkless(known), matcher.isSame(true)).values());
  return before.filter((was) => (was.url ? !links.has(matcher.keyOf(was.url)) : !kept.has(was)));
}

function setChanged(finding: Finding, was: Sighting, matcher: Matcher): void {
  const { url } = finding.sighting;
  const hasMoved = url && matcher.keyOf(url) !== matcher.keyOf(was.url);
  finding.state = "changed";
  finding.was = was.text;
  finding.newTargets = [...(hasMoved ? [url] : []), ...matcher.newTargets(was, finding.sighting)];
}

/** They begin alike, and most of their length is common to their starts and ends. */
export function areAlike(one: string, other: string): boolean {
  const shorter = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < shorter && one[start] === other[start]) start++;
  while (end < shorter - start && one.at(-1 - end) === other.at(-1 - end)) end++;
  return start >= 4 && start + end >= shorter / 2;
}

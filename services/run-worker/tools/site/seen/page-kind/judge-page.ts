// Decides whether a page is of the same kind as the last good one. No rule here knows any language:
// words are only ever compared with those of the same page on another day.

import { type Portrait, wordsOf } from "./portrait.ts";

export type Verdict =
  "usual" | "accepted" | "blank" | "sign-in" | "robot-check" | "list-gone" | "other-page";

/** With so many shapes in common, two pages are hardly alike by chance. */
const manyShapes = 4;
/** A page with less content than this may be an empty list's. */
const thinSize = 300;
/** A check for robots explains itself in less than this. An article with a comment form says more. */
const wallSize = 800;

/** `accepted` holds the pages that the owner has called normal. */
export function judgePage(
  now: Portrait,
  usual: Portrait | undefined,
  accepted: Portrait[],
): Verdict {
  const isAccepted = accepted.some((one) => isAcceptedPage(one, now, usual));
  if (usual && now.size > 0 && isSameKind(usual, now))
    return isAccepted && !hasList(now) ? "accepted" : "usual";
  if (isAccepted) return "accepted";
  if (now.size === 0) return "blank";
  if (!usual) return judgeFirstRead(now);
  return hasList(usual) && !hasList(now) ? "list-gone" : "other-page";
}

/** A first read has nothing to be compared with. A wall that passed here would be the usual page for good. */
function judgeFirstRead(page: Portrait): Verdict {
  if (hasList(page)) return "usual";
  if (page.asksForSecret && page.size < thinSize) return "sign-in";
  return page.hasRobotCheck && page.size < wallSize ? "robot-check" : "usual";
}

export function hasList({ items }: Portrait): boolean {
  return items.length > 0;
}

/** An empty inbox is built like an error in the same place, so only its words tell the two apart. */
function isAcceptedPage(accepted: Portrait, now: Portrait, usual: Portrait | undefined): boolean {
  if (accepted.size === 0 || now.size === 0) return accepted.size === now.size;
  if (hasList(accepted) !== hasList(now)) return false;
  const standsForList = !hasList(accepted) && !!usual && hasList(usual);
  if (!standsForList) return isSameKind(accepted, now);
  const added = now.words.filter((word) => !accepted.words.includes(word));
  return (
    likeness(accepted.words, now.words) >= 0.7 && added.length <= 2 + accepted.words.length / 50
  );
}

function isSameKind(usual: Portrait, now: Portrait): boolean {
  if (hasList(usual) && hasList(now)) return isSameList(usual, now);
  if (now.asksForSecret && !usual.asksForSecret && share(usual.words, now.words) < 0.8)
    return false;
  if (hasList(usual)) return isListOfOne(usual, now);
  return hasList(now) ? hasGainedList(usual, now) : isSamePlainPage(usual, now);
}

/** A healthy list may change all its items or its markup, but hardly both that and the page's name. */
function isSameList(usual: Portrait, now: Portrait): boolean {
  const hasSameItems = share(now.items, usual.items) >= 0.5;
  if (now.asksForSecret && !usual.asksForSecret && !hasSameItems && !hasSameNames(usual, now))
    return false;
  const linksAlike = share(now.linkPatterns, usual.linkPatterns) >= 0.5;
  const shapes = likeness(usual.itemShapes, now.itemShapes);
  // Posts differ among themselves, so one read may show only some of the shapes of another.
  const isBuiltAlike = shapes >= 0.5 || (shapes >= 0.25 && linksAlike);
  const isNamedAlike = hasSameNames(usual, now);
  if (!isBuiltAlike) return isNamedAlike && (hasSameItems || linksAlike);
  const isDistinctive = shapes >= 0.8 && now.itemShapes.length >= manyShapes;
  // Any page may link other sites, so that is a sign only beside a name that has stayed.
  const hasOwnLinks = linksAlike && now.linkPatterns.some((pattern) => pattern !== "elsewhere");
  const keepsAName = isSameName(usual.title, now.title) || isSameName(usual.heading, now.heading);
  const keepsLinks = usual.linkPatterns.length > 0 === now.linkPatterns.length > 0;
  return (
    hasSameItems ||
    hasOwnLinks ||
    isDistinctive ||
    (keepsAName && linksAlike) ||
    (isNamedAlike && keepsLinks)
  );
}

/** A list is found by its repetition, so one that is down to a single item is read as plain text. */
function isListOfOne(usual: Portrait, now: Portrait): boolean {
  const hasItemShape = usual.itemShapes.length > 0 && share(usual.itemShapes, now.shapes) >= 0.75;
  const hasItemLink = now.linkPatterns.some(
    (one) => one !== "elsewhere" && usual.linkPatterns.includes(one),
  );
  const saysNothingElse =
    share(now.words, usual.words) >= 0.9 &&
    now.size > usual.size / usual.items.length / 2 + now.heading.length;
  return (
    hasSameNames(usual, now) &&
    hasItemShape &&
    (hasItemLink || (usual.linkPatterns.length === 0 && saysNothingElse))
  );
}

function hasGainedList(usual: Portrait, now: Portrait): boolean {
  if (hasSameNames(usual, now) || share(usual.words, now.words) >= 0.7) return true;
  // The last page may itself have been a wall, if it was the task's first. A wall's links name no posts.
  const posts = now.linkPatterns.filter((pattern) => /[#*]/.test(pattern));
  return usual.size < thinSize && posts.length > Math.max(2, now.items.length / 2);
}

function isSamePlainPage(usual: Portrait, now: Portrait): boolean {
  const names = wordsOf(`${usual.title} ${usual.heading}`);
  const body = usual.words.filter((word) => !names.includes(word));
  if (body.length > 0 && share(body, now.words) >= 0.6) return true;
  const hasShrunk = usual.size >= thinSize / 2 && now.size < usual.size / 3;
  const hasGainedControl = usual.controls === 0 && now.controls > 0 && now.size < thinSize;
  const keepsShapes = share(usual.shapes, now.shapes) > 0.5;
  if (hasGainedControl || (hasShrunk && likeness(usual.shapes, now.shapes) < 1)) return false;
  if (hasSameNames(usual, now)) return keepsShapes || now.size >= usual.size;
  if (hasShrunk || !keepsShapes) return false;
  const shapes = likeness(usual.shapes, now.shapes);
  const keepsFrame = usual.frame.length > 1 && likeness(usual.frame, now.frame) >= 0.7;
  return (
    (shapes >= 0.6 && isSameName(usual.title, now.title)) ||
    (shapes >= 0.8 && now.shapes.length >= (keepsFrame ? manyShapes - 1 : manyShapes))
  );
}

function hasSameNames(usual: Portrait, now: Portrait): boolean {
  return (
    (usual.title === now.title || isSameName(usual.title, now.title)) &&
    (usual.heading === now.heading || isSameName(usual.heading, now.heading))
  );
}

/** Figures do not count, since a title often holds a date or the number of unread items. */
function isSameName(one: string, other: string): boolean {
  return likeness(wordsOf(one), wordsOf(other)) >= 0.6;
}

/** How much of `part` is in `whole`. */
function share(part: string[], whole: string[]): number {
  const all = new Set(whole);
  return part.filter((one) => all.has(one)).length / Math.max(part.length, 1);
}

/** How much of two sets is common to both. */
function likeness(one: string[], other: string[]): number {
  return (share(one, other) * one.length) / Math.max(new Set([...one, ...other]).size, 1);
}

// Many pages fade a section in, or fetch it, only once it is scrolled to. A read that stayed at the top
// would take such a page for whole, and a watch would never see the price further down.
import { type Box, findAll, has } from "../dom/box.ts";
import { scrollerOf } from "../dom/scrolling.ts";
import { isSpinner } from "../dom/spinner.ts";
import { isTransparent, shownOnScroll } from "../dom/visibility.ts";
import { isFurniture } from "../lists/place.ts";
import { nextChange } from "./waiting.ts";

/** Pages commonly look at their scroll position once in 100 ms. */
const pauseMs = 150;
/** An empty space that is lower than this is only a margin. */
const leastRoomPx = 100;
const picture = /^(img|svg|video|canvas|iframe|object|embed|input|textarea|select)$/;
const notContent = /(^|[^a-z])(ads?|advert\w*|gpt|dfp|spacer)([^a-z]|$)/i;

/** Each is scrolled to only once while the document lasts. */
const passed = new WeakSet<Element>();

/**
 * The places further down that may fill once they are in view, from the top down. `transparent` has the
 * elements that the look left out for that reason. What lies within `items` is left to the list's own reading.
 */
export function placesToPass(root: Box, transparent: Element[], items: Box[]): Element[] {
  const isItem = new Set(items);
  const isLeftOut = (box: Box) => isItem.has(box) || isFurniture(box);
  const waiting = findAll(root, (box) => isLeftOut(box) || mayFill(box));
  const leftOut = waiting.filter(isLeftOut).map(({ element }) => element);
  return [
    ...waiting.filter((box) => !isLeftOut(box)).map(({ element }) => element),
    ...transparent.filter((one) => hasWords(one) && !leftOut.some((outer) => outer.contains(one))),
  ]
    .filter((element) => !passed.has(element) && isFurtherDown(element))
    .sort((a, b) => topOf(a) - topOf(b));
}

/** Scrolls to each in turn, and then back. Stops at `deadline`. */
export async function scrollPast(places: Element[], deadline: number): Promise<void> {
  const starts = new Map(places.map(scrollerOf).map((one) => [one, one.scrollTop]));
  for (const place of places) {
    if (passed.has(place) || performance.now() > deadline) continue;
    scrollerOf(place).scrollBy({ top: topOf(place) - innerHeight / 4, behavior: "instant" });
    await pause();
    passed.add(place);
    for (const other of places) {
      const top = topOf(other);
      if (top >= 0 && top < innerHeight * 0.6) passed.add(other);
      if (!isTransparent(other, getComputedStyle(other))) shownOnScroll.add(other);
    }
  }
  for (const [scroller, top] of starts) scroller.scrollTo({ top, behavior: "instant" });
}

/** A page learns of scrolling only as it is drawn, so the time runs from a frame. */
async function pause(): Promise<void> {
  await nextChange(0, []);
  await new Promise((resolve) => setTimeout(resolve, pauseMs));
  await nextChange(0, []);
}

function mayFill(box: Box): boolean {
  if (isSpinner(box)) return true;
  if (box.size > 0) return false;
  return box.shown ? isEmptyRoom(box) : hasWords(box.element);
}

function isEmptyRoom(box: Box): boolean {
  const { element } = box;
  return (
    element.getBoundingClientRect().height >= leastRoomPx &&
    !has(box, ({ tag }) => picture.test(tag)) &&
    !notContent.test(`${element.id} ${element.getAttribute("class")}`) &&
    getComputedStyle(element).backgroundImage === "none"
  );
}

/** A lone link or button that is out of sight waits for the pointer, and not for scrolling. */
function hasWords(element: Element): boolean {
  return !element.matches("a, button") && /[\p{L}\p{N}]/u.test(element.textContent ?? "");
}

/** Menus, tips and slides lie over the page or beside it. A section has a place of its own in it. */
function isFurtherDown(element: Element): boolean {
  const { top, left, height } = element.getBoundingClientRect();
  const { scrollHeight, scrollTop, clientHeight } = scrollerOf(element);
  return (
    height > 0 &&
    top > innerHeight / 2 &&
    left < innerWidth &&
    scrollHeight - scrollTop > clientHeight + 1 &&
    !/absolute|fixed/.test(getComputedStyle(element).position)
  );
}

function topOf(element: Element): number {
  return element.getBoundingClientRect().top;
}

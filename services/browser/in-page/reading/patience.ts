import type { Box } from "../dom/box.ts";
import { findPaging } from "../lists/paging.ts";
import { awaitsContent, isEmpty, isShell, loadedAt } from "./waiting.ts";

export const patienceMs = {
  spinner: 8000,
  shell: 2500,
  feed: 2000,
  page: 1000,
  least: 250,
};

interface SoFar {
  root: Box | undefined;
  /** Absent if the page has no list. */
  items: Box[] | undefined;
  /** Scrolling has brought items. */
  grew: boolean;
  /** When the read began, on the clock of `performance.now()`. */
  beganAt: number;
  /** An earlier page of the list has been read. */
  isFurtherPage: boolean;
  /** A number of items was asked for, and the page has been scrolled to get them. */
  hasScrolledForMore: boolean;
}

/** How long to wait for more after the last progress, by what the page has shown so far. */
export function patienceWith(soFar: SoFar): number {
  const { root, items, beganAt } = soFar;
  // A page's start-up timers run from its load, so one that has been open a while has had that time.
  const sinceLoad = (ms: number) => Math.max(patienceMs.least, ms - (beganAt - loadedAt()));
  if (!root || awaitsContent(root, items ?? [])) return patienceMs.spinner;
  if (!items && isEmpty(root)) return sinceLoad(patienceMs.spinner);
  if (!items) return sinceLoad(isShell(root) ? patienceMs.shell : patienceMs.page);
  if (soFar.grew) return patienceMs.feed;
  // A list that links to its next page seldom loads more as it scrolls.
  if (findPaging(root, items).next || soFar.isFurtherPage) return patienceMs.least;
  return soFar.hasScrolledForMore ? patienceMs.feed : sinceLoad(patienceMs.page);
}

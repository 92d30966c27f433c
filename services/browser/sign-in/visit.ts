import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright";
import type { Tab } from "../chromium/tab.ts";
import type { Sign } from "../sites/sign-in-record.ts";
import type { SiteRow } from "../sites/site-row.ts";
import { type Arrival, arrivalOf, followArrivals, signsOfArrival } from "./arrivals.ts";
import { isGate, judge } from "./evidence.ts";
import { readSigns, type Sighting, sightingOf } from "./signs.ts";

/** How long a page may take to show a sign, and how long while it is plainly still loading. */
const patienceMs = 4000;
const loadingPatienceMs = 15_000;
const lookEveryMs = 100;
/** A shell can show a sign just before its script finds out better. */
const steadyMs = 500;

export type Visit = Sighting & Arrival;

/** Everything that the page shows of its sign-in, at this moment. */
export async function look(page: Page): Promise<Visit> {
  const sighting = await readSigns(page);
  const arrival = arrivalOf(page);
  const signs = signsOfArrival(arrival);
  // After a navigation that was stopped, the document on show is an earlier one.
  if (signs.includes("turned-away")) return { ...sightingOf(...signs), ...arrival };
  return { ...sighting, ...arrival, signs: [...sighting.signs, ...signs] };
}

/** The entry page for a tab with no state, with every sign up to the first that it is signed out. */
export async function visitAsStranger(tab: Tab, site: SiteRow): Promise<Visit> {
  await loadEntry(tab, site);
  const seen = new Set<Sign>();
  const visit = await watch(tab.page, ({ signs }) => {
    for (const sign of signs) seen.add(sign);
    return judge(signs) === "signed-out";
  });
  return { ...visit, signs: [...seen] };
}

/** The entry page, as soon as it has been signed in for a moment, or else as it ends up. */
export async function visitEntry(
  tab: Tab,
  site: SiteRow,
  isSignedIn: (visit: Visit) => boolean,
): Promise<Visit> {
  await loadEntry(tab, site);
  let since = Number.POSITIVE_INFINITY;
  return watch(tab.page, (visit) => {
    since = isSignedIn(visit) ? Math.min(since, performance.now()) : Number.POSITIVE_INFINITY;
    const isNamedByX = visit.accounts.some(({ source }) => source === "switcher");
    return isNamedByX || performance.now() - since >= steadyMs;
  });
}

/** Looks at the page on show until it is settled, bars the way, or has had its time. */
export async function watch(page: Page, isSettled: (visit: Visit) => boolean): Promise<Visit> {
  for (const start = performance.now(); ; await sleep(lookEveryMs)) {
    const visit = await look(page);
    if (isSettled(visit) || isGate(visit.signs) || (visit.status ?? 0) >= 400) return visit;
    const patience = visit.signs.includes("loading") ? loadingPatienceMs : patienceMs;
    if (visit.isFinal || performance.now() - start > patience || page.isClosed()) return visit;
  }
}

/** A load that the site refused is no failure here, since the refusal is evidence. */
async function loadEntry(tab: Tab, site: SiteRow): Promise<void> {
  followArrivals(tab.page, site);
  await tab.goto(site.url).catch((error: unknown) => {
    if (!tab.isOpen || signsOfArrival(arrivalOf(tab.page)).length === 0) throw error;
  });
}

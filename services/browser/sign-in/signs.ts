import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Frame, Page } from "playwright";
import { adapterFor } from "#sites/adapter";
import { words } from "#sites/sign-in-words";
import { caughtOn } from "../documents/document-catcher.ts";
import { robotChecks } from "../in-page/dom/robot-check.ts";
import type { Appearance, Sign } from "../sites/sign-in-record.ts";
import { type Account, accountsIn } from "./account.ts";
import { listChromeTexts } from "./in-page/chrome-texts.ts";
import { type Control, listControls, listFields, outline } from "./in-page/facts.ts";
import { surveyLayout } from "./in-page/layout.ts";
import { isSignOut, signsOf } from "./page-signs.ts";

const mainFrameMs = 10_000;
const childFrameMs = 2000;
const maxMarks = 200;

export interface Sighting extends Appearance {
  /** The names that the page may be giving its user. */
  accounts: Account[];
  /** The start of the page's text, to quote to the owner. */
  excerpt: string;
  /** Waiting would show nothing more. */
  isFinal?: boolean;
}

export const sightingOf = (...signs: Sign[]): Sighting => ({
  signs,
  marks: [],
  accounts: [],
  excerpt: "",
});

/** The signs in a page's address and documents, as they are now. */
export async function readSigns(page: Page): Promise<Sighting> {
  const caught = await unlessHung(caughtOn(page), mainFrameMs);
  if (caught && "document" in caught) return { ...sightingOf("document"), isFinal: true };
  const switcher = await readSwitcher(page);
  if (switcher) return { ...sightingOf("account-switcher"), accounts: switcher };
  const url = page.url();
  const sighting = (await unlessHung(scan(page.mainFrame()), mainFrameMs)) ?? sightingOf("loading");
  const isSignInUrl =
    adapterFor(url)?.isSignInUrl(url) ?? words.signInUrl.test(new URL(url).pathname);
  if (isSignInUrl) sighting.signs.push("sign-in-url");
  // Frames are often advertisements that answer slowly, and a page with these signs needs none of them.
  if (sighting.signs.includes("sign-out-control") && sighting.signs.includes("list"))
    return sighting;
  const framed = await signsInFrames(page);
  if (framed.includes("password-field")) sighting.signs.push("password-field");
  if (framed.includes("second-factor") && sighting.signs.includes("bare"))
    sighting.signs.push("second-factor");
  return sighting;
}

/** The account that a page states to be signed in right now, or "" if it states none. */
export async function readLiveAccount(page: Page): Promise<string> {
  const accounts =
    (await readSwitcher(page)) ?? (await unlessHung(scan(page.mainFrame()), mainFrameMs))?.accounts;
  return accounts?.find(({ source }) => source === "switcher" || source === "line")?.name ?? "";
}

/** The account in the site's switcher, if the page has one. That settles it, at far less cost than a scan. */
async function readSwitcher(page: Page): Promise<Account[] | undefined> {
  const adapter = adapterFor(page.url());
  if (!adapter) return undefined;
  const reading = page.evaluate(({ accountSwitcher, avatar }) => {
    const button = document.querySelector<HTMLElement>(accountSwitcher);
    const avatarId = button?.querySelector<HTMLElement>(avatar)?.dataset.testid;
    return button && { text: button.innerText, avatarId };
  }, adapter.selectors);
  const switcher = await unlessHung(reading, mainFrameMs);
  if (!switcher) return undefined;
  const handle = adapter.handleOfSwitcher(switcher.text, switcher.avatarId);
  return handle ? [{ name: `@${handle}`, source: "switcher" }] : [];
}

async function signsInFrames(page: Page): Promise<Sign[]> {
  // A lazy frame has no address until it loads, and would not answer.
  const frames = page.frames().filter((frame) => frame.parentFrame() && frame.url());
  const scans = await Promise.all(frames.map((frame) => unlessHung(scan(frame), childFrameMs)));
  return scans.flatMap((one) => one?.signs ?? []);
}

async function scan(frame: Frame): Promise<Sighting> {
  const layout = await frame.evaluateHandle(surveyLayout);
  try {
    const [controls, fields, page] = await Promise.all([
      layout.evaluate(listControls),
      layout.evaluate(listFields),
      layout.evaluate(outline, robotChecks),
    ]);
    const signOutAt = controls.flatMap((control, index) => (isSignOut(control) ? [index] : []));
    const accounts = accountsIn(await layout.evaluate(listChromeTexts, signOutAt));
    const signs = signsOf({ ...page, url: frame.url(), controls, fields });
    if (accounts.some(({ source }) => source === "line")) signs.push("account-line");
    const excerpt = page.text.slice(0, 160).toWellFormed();
    return { signs, marks: marksOf(controls), accounts, excerpt, isFinal: page.isFinal };
  } finally {
    layout.dispose().catch(() => {});
  }
}

/** Hashes, because they are stored outside the vault. Digits are left out, since counters change. */
function marksOf(controls: Control[]): string[] {
  const labels = controls.flatMap(
    ({ label, isShown }) => (isShown && label.replace(/\d/g, "")) || [],
  );
  return [...new Set(labels)].slice(0, maxMarks).map((label) => hash("sha256", label).slice(0, 8));
}

/** Undefined for a frame that is hung, or between two documents. */
function unlessHung<Seen>(look: Promise<Seen>, timeoutMs: number): Promise<Seen | undefined> {
  return Promise.race([look.catch(() => undefined), sleep(timeoutMs, undefined, { ref: false })]);
}

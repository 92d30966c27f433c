import type { Frame, Page } from "playwright";
import type { BrowserState } from "../vault/vault.ts";

type Origin = BrowserState["origins"][number] & { indexedDB?: unknown[] };

/** Far inside Chromium's quota, since a seed that did not fit would fail unseen. */
const maxSeedLength = 1_000_000;

/**
 * Restores a state. Playwright opens a page of its own for site storage, which costs more than all the
 * rest of a lease, so the plain localStorage of `home` is written as its first document starts instead.
 * The set that is returned holds that storage until then.
 */
export async function restoreState(
  page: Page,
  state: BrowserState,
  home: string | undefined,
): Promise<Set<Origin>> {
  const unvisited = new Set(state.origins.filter((one) => one.origin === home && canSeed(one)));
  const origins = state.origins.filter((origin) => !unvisited.has(origin));
  const { cookies } = state;
  // The context is new, so it needs none of the clearing that setting a whole state begins with.
  if (origins.length === 0) await page.context().addCookies(cookies);
  else await page.context().setStorageState({ cookies, origins });
  await Promise.all([...unvisited].map((one) => seed(page, one, () => unvisited.delete(one))));
  return unvisited;
}

function canSeed({ indexedDB = [], localStorage }: Origin): boolean {
  return indexedDB.length === 0 && JSON.stringify(localStorage).length < maxSeedLength;
}

async function seed(page: Page, stored: Origin, onSeeded: () => void): Promise<void> {
  // The script runs before any of the page's own, and in no other origin.
  const script =
    await page.addInitScript(`if (window === top && location.origin === ${JSON.stringify(stored.origin)} && !localStorage.length)
    for (const { name, value } of ${JSON.stringify(stored.localStorage)}) localStorage.setItem(name, value);`);
  async function check(frame: Frame): Promise<void> {
    if (frame.parentFrame() || URL.parse(frame.url())?.origin !== stored.origin) return;
    // A sandboxed document has no storage, and throws here.
    await frame.evaluate("localStorage.length");
    page.off("framenavigated", listener);
    onSeeded();
    await script.dispose();
  }
  const listener = (frame: Frame) => check(frame).catch(() => {});
  page.on("framenavigated", listener);
}

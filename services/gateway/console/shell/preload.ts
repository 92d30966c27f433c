import { screens } from "./screens.ts";

/** Long enough for the first screen to have its data. */
const settleMs = 400;

const matches = (pattern: string, path: string) =>
  new RegExp(`^${pattern.replace(":id", "[^/]+")}$`).test(path);

/** Loads the code of the screen at a path, if there is one. Never its data, which could go stale. */
export async function preloadScreen(path: string): Promise<void> {
  await screens.find((one) => matches(one.path, path))?.component.preload();
}

/**
 * Loads screens before they are opened: the one that a link leads to once it is pointed at, and all
 * of them when the browser is idle. A first visit leaves the second out, to stay small on a phone.
 */
export function preloadOtherScreens(): void {
  for (const intent of ["pointerover", "focusin"]) {
    addEventListener(intent, ({ target }) => {
      const link = target instanceof Element && target.closest<HTMLAnchorElement>("a[href^='/']");
      if (link) void preloadScreen(link.pathname);
    });
  }
  const [ownFile] = performance.getEntriesByName(import.meta.url) as PerformanceResourceTiming[];
  if (ownFile?.transferSize !== 0) return;
  setTimeout(async () => {
    for (const { component } of screens) await component.preload();
  }, settleMs);
}

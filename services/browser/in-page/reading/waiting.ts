import { type Box, findAll } from "../dom/box.ts";
import { isSpinner } from "../dom/spinner.ts";
import { isFurniture, isMain, sideOf } from "../lists/place.ts";

const watched = { childList: true, characterData: true, attributes: true, subtree: true };

const slowestFrameMs = 1000;
const slowestStyleMs = 8000;
const slowestFrameLoadMs = 3000;
/** As many frames as a read takes in. */
const maxLazyFrames = 50;
/** The least text of a page that is more than a shell: in all, and apart from its menus and banners. */
const leastText = { all: 400, content: 100 };

/**
 * Resolves when the page next adds something, in these shadow roots too, or after `ms` and a frame. A page
 * learns of scrolling only as it is drawn, and a busy machine may not have drawn it for a long time.
 * Says whether there was any change. A feed that only moves or drops its rows is still loading the next,
 * and a look at it then would hold that up.
 */
export function nextChange(ms: number, shadowRoots: ShadowRoot[]): Promise<boolean> {
  return new Promise((resolve) => {
    let hasChanged = false;
    const finish = () => {
      clearTimeout(timer);
      // A task later, so that a page that renders in steps has taken them all.
      setTimeout(() => {
        observer.disconnect();
        resolve(hasChanged);
      });
    };
    const observer = new MutationObserver((records) => {
      hasChanged = true;
      if (!records.some((one) => one.addedNodes.length > 0 || one.type === "characterData")) return;
      observer.disconnect();
      finish();
    });
    let timer = setTimeout(() => {
      timer = setTimeout(finish, slowestFrameMs);
      requestAnimationFrame(finish);
    }, ms);
    for (const root of [document, ...shadowRoots]) observer.observe(root, watched);
  });
}

export function shadowRootsIn(box: Box | string): ShadowRoot[] {
  if (typeof box === "string") return [];
  const inner = box.children.flatMap(shadowRootsIn);
  return box.element.shadowRoot ? [box.element.shadowRoot, ...inner] : inner;
}

/** When the document's scripts had all started, on the clock of `performance.now()`. */
export function loadedAt(): number {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.domContentLoadedEventEnd || performance.now();
}

/** A page without scripts is finished once it has loaded. */
export function canChange(): boolean {
  return [...document.scripts].some(({ type }) => !type.includes("json"));
}

/** Styles decide what is hidden, and frames hold text. Pictures are not worth waiting for. */
export function isLoading(waitedMs: number): boolean {
  if (document.readyState === "complete") return false;
  const styles = [...document.querySelectorAll<HTMLLinkElement>("link[rel=stylesheet]")];
  const isUnstyled = document.readyState === "loading" || styles.some(({ sheet }) => !sheet);
  return (
    (isUnstyled && waitedMs < slowestStyleMs) ||
    (window.length > 0 && waitedMs < slowestFrameLoadMs)
  );
}

/** Whether the page, or the place that it keeps for its content, shows nothing at all. */
export function isEmpty(root: Box): boolean {
  return (findAll(root, isMain)[0] ?? root).size === 0;
}

/** Whether the page's content seems to be still to come. */
export function isShell(root: Box): boolean {
  const [main = root] = findAll(root, isMain);
  const around = findAll(
    main,
    (box) => isFurniture(box) || !!sideOf(box) || /dialog$/.test(box.role || box.tag),
  );
  const content = around.reduce((size, box) => size - box.size, main.size);
  return root.size < leastText.all || content < leastText.content;
}

/** Whether the page says that its content, or more of its list, is on its way. */
export function awaitsContent(root: Box, items: Box[]): boolean {
  const spinners = findAll(root, (box) => isFurniture(box) || isSpinner(box)).filter(
    (box) => isSpinner(box) && !sideOf(box),
  );
  const last = items.at(-1)?.element.getBoundingClientRect();
  if (!last) return spinners.length > 0;
  return spinners.some(({ element }) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom >= last.bottom && top < last.bottom + innerHeight / 2;
  });
}

/** A lazy frame far down a page loads only when it is scrolled to, and would be read as empty. */
export async function loadLazyFrames(): Promise<void> {
  const waiting = [...document.querySelectorAll<HTMLIFrameElement>("iframe[loading=lazy i]")]
    .filter((frame) => frame.src.startsWith("http") && frame.checkVisibility())
    .filter((frame) => frame.contentDocument?.URL === "about:blank");
  const loads = waiting.slice(0, maxLazyFrames).map((frame) => {
    frame.loading = "eager";
    return new Promise((resolve) => {
      frame.addEventListener("load", resolve, { once: true });
      setTimeout(resolve, slowestFrameLoadMs);
    });
  });
  await Promise.all(loads);
}

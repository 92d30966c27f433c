import type { Look } from "./look.ts";

/** Further off the page than any layout puts something that is meant to be read. */
const offPagePx = 500;

/** Some pages fade a section out again when it leaves the window. These were seen while they were in it. */
export const shownOnScroll = new WeakSet<Element>();

/** A transparent input usually lies over its styled stand-in, and a fading element is on its way in. */
export function isTransparent(element: Element, style: CSSStyleDeclaration): boolean {
  return (
    Number(style.opacity) < 0.05 &&
    element.localName !== "input" &&
    element.getAnimations().length === 0 &&
    !shownOnScroll.has(element)
  );
}

/** Whether an element and all inside it are out of sight, wherever the page is scrolled to. */
export function isConcealed(element: Element, style: CSSStyleDeclaration): boolean {
  // Every element of every look passes here, and each read of a computed style has its cost.
  const { display } = style;
  if (display === "none") return true;
  if (display === "contents") return false;
  if (isTransparent(element, style)) return true;
  const { clip } = style;
  if (clip === "rect(0px, 0px, 0px, 0px)" || clip === "rect(1px, 1px, 1px, 1px)") return true;
  if (/^(inset\((50|100)%\)|circle\(0)/.test(style.clipPath)) return true;
  if (style.transform.startsWith("matrix(0, 0, 0, 0")) return true;
  return isSquashed(element, style) || isOffPage(element, style);
}

function isSquashed(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.overflow === "visible" || style.display === "inline") return false;
  // The root's overflow belongs to the window.
  if (element === document.body || element === document.documentElement) return false;
  const { width, height } = element.getBoundingClientRect();
  return (
    (width <= 1 && style.overflowX !== "visible") || (height <= 1 && style.overflowY !== "visible")
  );
}

function isOffPage(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.position === "static" && Number.parseFloat(style.marginLeft) > -offPagePx) return false;
  const { left, right, bottom } = element.getBoundingClientRect();
  return (
    (right < 0 && right + scrollX < -offPagePx) ||
    (bottom < 0 && bottom + scrollY < 0 && Number.parseFloat(style.top) < -offPagePx) ||
    (left > innerWidth && Number.parseFloat(style.left) > 5 * innerWidth)
  );
}

/** Whether an element's own text can be read. Its children may differ. */
export function showsText(element: Element, style: CSSStyleDeclaration, look: Look): boolean {
  if (style.visibility !== "visible" || Number.parseFloat(style.fontSize) < 2) return false;
  if (Number.parseFloat(style.textIndent) < -offPagePx) return false;
  if (style.backgroundClip === "text" || style.textShadow !== "none") return true;
  return !isClear(style.color) && style.color !== colourBehind(element, look);
}

function isClear(colour: string): boolean {
  return colour.startsWith("rgba") && colour.endsWith(" 0)");
}

/** Undefined where a picture or another layer may lie between. */
function colourBehind(element: Element, { backdrops }: Look): string | undefined {
  const seenThrough: Element[] = [];
  let at: Element | null = element;
  for (; at && !backdrops.has(at); at = at.parentElement) {
    const colour = ownBackdrop(at);
    if (colour === "clear") seenThrough.push(at);
    else {
      backdrops.set(at, colour);
      break;
    }
  }
  const colour = at ? backdrops.get(at) : undefined;
  for (const clear of seenThrough) backdrops.set(clear, colour);
  return colour;
}

/** "clear" where the element shows whatever is behind its parent. */
function ownBackdrop(element: Element): string | undefined {
  const style = getComputedStyle(element);
  if (style.backgroundImage !== "none") return undefined;
  if (!isClear(style.backgroundColor)) return style.backgroundColor;
  if (style.position !== "static" || style.gridRowStart !== "auto") return undefined;
  if (element !== document.documentElement) return "clear";
  return style.colorScheme.includes("dark") ? undefined : "rgb(255, 255, 255)";
}

import { leadsNowhere } from "#observation/leads-nowhere";
import { setAsideAttribute } from "../../chromium/limit-layout.ts";
import { adopt, type Box, clean, sizeOf } from "./box.ts";
import { Look, maxOptions } from "./look.ts";
import { isIconName, isStruck, signBefore, strike } from "./typography.ts";
import { isConcealed, isTransparent, showsText } from "./visibility.ts";

const unread = new Set(["script", "style", "noscript", "template", "head", "title", "desc"]);
/** What these hold is a value or a fallback, not text on the page. */
const opaque = new Set(["select", "textarea", "iframe", "video", "audio", "canvas", "object"]);
const ownLine = /^(h[1-6]|p|li|tr|article)$/;
const emoji = /^(?:\p{Extended_Pictographic}|\p{Emoji_Component})+$|^:\w+:$/u;
const maxUrlLength = 4096;
const maxRoleLength = 100;
/**
 * All that works on boxes is recursive, so the tree is kept shallow: below `maxDepth`, only the innermost
 * `maxHeight` levels stay boxes. HTML's parser stops nesting at 512, and only a script goes deeper.
 */
const maxDepth = 520;
const maxHeight = 30;

/** What a box takes over from those around it. */
interface Setting {
  inRow: boolean;
  struck: boolean;
  depth: number;
}

/** Reads an element and all within it into boxes. `look` says afterwards what was left out of a document that is too large. */
export function boxOf(
  element: Element,
  look = new Look(),
  { inRow, struck, depth }: Setting = { inRow: false, struck: false, depth: 0 },
): Box | undefined {
  const tag = element.localName;
  const style = styleIfRead(element, look);
  if (!style) return undefined;
  const startsStrike = !struck && isStruck(style);
  const children = childrenOf(element, style, look, struck || startsStrike, depth);
  const [only] = children;
  const sign =
    children.length === 1 && typeof only === "string"
      ? signBefore(element, style, only.trim())
      : "";
  if (sign) children.unshift(sign);
  const size = sizeOf(children);
  const shown = style.visibility === "visible";
  let flow: Box["flow"] = inRow && size < 80 && !ownLine.test(tag) ? "spaced" : flowOf(tag, style);
  if (sign) flow = "inline";
  else if (startsStrike && flow === "inline") flow = "spaced";
  return adopt({
    element,
    tag,
    role: element.getAttribute("role")?.slice(0, maxRoleLength) ?? "",
    flow,
    floating: style.position === "absolute",
    shown,
    url: shown ? urlOf(element) : undefined,
    parent: undefined,
    children,
    size,
    known: undefined,
  });
}

function styleIfRead(element: Element, look: Look): CSSStyleDeclaration | undefined {
  if (unread.has(element.localName)) return undefined;
  const style = getComputedStyle(element);
  if (!isConcealed(element, style)) return look.takesElement() ? style : undefined;
  if (style.display !== "none" && isTransparent(element, style)) look.transparent.push(element);
  const setAside = element.getAttribute(setAsideAttribute);
  if (setAside) look.cuts.add(setAside === "text" ? "text" : "elements");
  return undefined;
}

function childrenOf(
  element: Element,
  style: CSSStyleDeclaration,
  look: Look,
  struck: boolean,
  depth: number,
): Box["children"] {
  if (element instanceof HTMLSelectElement && element.length > maxOptions) look.cuts.add("options");
  if (isSealed(element, style)) return [];
  if (element instanceof HTMLImageElement)
    return emoji.test(element.alt) && showsText(element, style, look) ? [element.alt] : [];
  if (!element.firstChild && !element.shadowRoot && element.localName !== "slot") return [];
  const inRow = style.display.endsWith("flex") && style.flexDirection.startsWith("row");
  const setting = { inRow, struck, depth: depth + 1 };
  if (depth === maxDepth) return flatChildrenOf(element, look, setting);
  const children: Box["children"] = [];
  let readable: boolean | undefined;
  for (const node of renderedNodes(element)) {
    if (node instanceof Element) {
      const box = boxOf(node, look, setting);
      if (box) children.push(box);
    } else if (node instanceof Text) {
      if (node.data.trim()) readable ??= showsText(element, style, look);
      children.push(readable === false ? " " : wordsIn(node, element, style, look, struck));
    }
  }
  return children;
}

/** All that an element holds, in order, with each tall wrapper replaced by its contents on a new line. */
function flatChildrenOf(element: Element, look: Look, setting: Setting): Box["children"] {
  const children: Box["children"] = [];
  const open = [{ holder: element, nodes: renderedNodes(element)[Symbol.iterator]() }];
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const { holder, nodes } = top;
    const { value: node, done } = nodes.next();
    if (done) {
      open.pop();
      children.push("\n");
    } else if (node instanceof Text) {
      const style = getComputedStyle(holder);
      if (showsText(holder, style, look))
        children.push(wordsIn(node, holder, style, look, setting.struck || isStruck(style)));
    } else if (node instanceof Element && isTaller(node, maxHeight)) {
      const style = styleIfRead(node, look);
      if (!style || isSealed(node, style)) continue;
      open.push({ holder: node, nodes: renderedNodes(node)[Symbol.iterator]() });
      children.push("\n");
    } else if (node instanceof Element) {
      const box = boxOf(node, look, setting);
      if (box) children.push(box);
    }
  }
  return children;
}

function isTaller(element: Element, height: number): boolean {
  const isTall = (node: Node) => node instanceof Element && isTaller(node, height - 1);
  return height === 0 || [...renderedNodes(element)].some(isTall);
}

function wordsIn(
  { data }: Text,
  holder: Element,
  style: CSSStyleDeclaration,
  look: Look,
  struck: boolean,
): string {
  if (isIconName(data, holder, style)) return " ";
  const collapses = style.whiteSpaceCollapse === "collapse";
  // The indentation of the source takes none of the look's room.
  const whole = clean(look.take(collapses && !data.trim() ? data.slice(0, 1) : data));
  const text = collapses ? whole.replace(/\s+/g, " ") : whole;
  return struck ? strike(text) : text;
}

/** Nothing inside it is text on the page. */
function isSealed(element: Element, style: CSSStyleDeclaration): boolean {
  return (
    opaque.has(element.localName) || isDrawing(element) || style.contentVisibility === "hidden"
  );
}

/** Icons are many and have many parts, none of which is read. */
function isDrawing(element: Element): boolean {
  return (
    element instanceof SVGSVGElement &&
    !element.textContent?.trim() &&
    !element.querySelector("a, foreignObject, [role], [tabindex], [aria-busy]")
  );
}

function renderedNodes(element: Element): Iterable<Node> {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0)
    return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open)
    return element.querySelectorAll(":scope > summary");
  // Several times faster than iterating `childNodes`.
  const nodes: Node[] = [];
  for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling)
    nodes.push(node);
  return nodes;
}

function flowOf(tag: string, style: CSSStyleDeclaration): Box["flow"] {
  if (tag === "br") return "block";
  const { display } = style;
  if (display === "contents") return "inline";
  if (display === "inline" || display.startsWith("ruby"))
    return style.marginLeft === "0px" && style.marginRight === "0px" ? "inline" : "spaced";
  return /^(inline|math|table-cell)/.test(display) ? "spaced" : "block";
}

function urlOf(element: Element): string | undefined {
  if (element.localName !== "a") return undefined;
  if (leadsNowhere.test(element.getAttribute("href") ?? "")) return undefined;
  return addressOf(element);
}

/** Where a link's address points, even if only a script gives the link its meaning. */
export function addressOf(element: Element): string | undefined {
  let href = element instanceof HTMLAnchorElement ? element.href : "";
  if (element instanceof SVGAElement && element.href.baseVal)
    href = URL.parse(element.href.baseVal, document.baseURI)?.href ?? "";
  return /^(https?|mailto|tel):/.test(href) && href.length <= maxUrlLength ? href : undefined;
}

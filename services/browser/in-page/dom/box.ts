import { leadsNowhere } from "#observation/leads-nowhere";
import { setAsideAttribute } from "../../chromium/limit-layout.ts";
import { Look, maxOptions } from "./look.ts";
import { isIconName, isStruck, signBefore, strike } from "./typography.ts";
import { isConcealed, showsText } from "./visibility.ts";

/** A visible element at one moment, with shadow roots and slots resolved. */
export interface Box {
  element: Element;
  tag: string;
  role: string;
  /** How it stands among its neighbours. */
  flow: "inline" | "spaced" | "block";
  /** Placed by coordinates, so that its place in the document says nothing of its order. */
  floating: boolean;
  /** False for an invisible element, which is kept for its visible children. */
  shown: boolean;
  /** Where it leads, if it is a link. */
  url: string | undefined;
  parent: Box | undefined;
  children: (Box | string)[];
  /** Characters of text within. */
  size: number;
  /** What `perBox` has worked out. A copy of a box is not its `owner`, and starts afresh. */
  known: { owner: Box; values: { value: unknown }[] } | undefined;
}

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

/** `look` says afterwards what was left out of a document that is too large. */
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

/** Makes a box the parent of its children. */
export function adopt(box: Box): Box {
  for (const child of box.children) if (typeof child !== "string") child.parent = box;
  return box;
}

export function sizeOf(children: Box["children"]): number {
  return children.reduce<number>(
    (sum, child) => sum + (typeof child === "string" ? child.trim().length : child.size),
    0,
  );
}

function styleIfRead(element: Element, look: Look): CSSStyleDeclaration | undefined {
  if (unread.has(element.localName)) return undefined;
  const style = getComputedStyle(element);
  if (!isConcealed(element, style)) return look.takesElement() ? style : undefined;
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

/**
 * Every string from the page passes here. Control characters go, so that none can pose as a mark,
 * and so do private characters, which only an icon font can draw.
 */
export function clean(text: string): string {
  return text
    .toWellFormed()
    .replace(/[\r\v\f\u0085\u2028\u2029]/g, " ")
    .replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Co}]/gu, "");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function boxesIn(box: Box): Box[] {
  return box.children.filter((child) => typeof child !== "string");
}

/** The outermost boxes that pass `test`, from `box` itself down, in order. */
export function findAll(box: Box, test: (box: Box) => boolean, found: Box[] = []): Box[] {
  if (test(box)) found.push(box);
  else for (const child of box.children) if (typeof child !== "string") findAll(child, test, found);
  return found;
}

export function has(box: Box, test: (box: Box) => boolean): boolean {
  return test(box) || box.children.some((child) => typeof child !== "string" && has(child, test));
}

export function textOf(box: Box, without?: (box: Box) => boolean): string {
  const join = (child: Box | string): string => {
    if (typeof child === "string") return child;
    const text = without?.(child) ? " " : child.children.map(join).join("");
    return child.flow === "inline" ? text : ` ${text} `;
  };
  return oneLine(box.children.map(join).join(""));
}

/** 0 for anything but a heading. */
export function headingLevel({ tag, role, element }: Box): number {
  if (role === "heading") return Math.min(Number(element.getAttribute("aria-level")) || 2, 6);
  return /^h[1-6]$/.test(tag) ? Number(tag[1]) : 0;
}

export function linksIn(box: Box): Box[] {
  return findAll(box, ({ url }) => !!url);
}

export function isTime({ tag, element }: Box): boolean {
  return tag === "time" || element.hasAttribute("datetime");
}

/** The box itself or the nearest around it that passes `test`. */
export function closest(box: Box | undefined, test: (box: Box) => boolean): Box | undefined {
  let at = box;
  while (at && !test(at)) at = at.parent;
  return at;
}

let slotCount = 0;

/** Works a value out once for each box. Boxes last for one look at the page. */
export function perBox<Value>(compute: (box: Box) => Value): (box: Box) => Value {
  // Kept on the box, since a WeakMap with so many short-lived keys is slow to fill and to collect.
  const slot = slotCount++;
  return (box) => {
    if (box.known?.owner !== box) box.known = { owner: box, values: [] };
    const { values } = box.known;
    values[slot] ??= { value: compute(box) };
    return values[slot].value as Value;
  };
}

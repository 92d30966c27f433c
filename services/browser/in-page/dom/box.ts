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

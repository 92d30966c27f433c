import { type Box, headingLevel, textOf } from "../dom/box.ts";
import { controlRole, isSecretField } from "../dom/controls.ts";
import { robotChecks } from "../dom/robot-check.ts";

/** How a document is built. It has the fields of the proto's Outline, and its text in two parts. */
export interface DraftOutline {
  shapes: string[];
  itemShapes: string[];
  heading: string;
  controls: number;
  asksForSecret: boolean;
  hasRobotCheck: boolean;
  /** The text of its banners, menus, sidebars and footers. */
  periphery: string;
  /** All other text, apart from the items. */
  content: string;
}

const maxShapes = 200;
const shapeDepth = 3;
const maxHeadingLength = 200;

/** These style a word or two, and come and go with what a text says. */
const emphasis = /^(b|i|u|s|em|strong|span|font|mark|del|ins|sub|sup|tbody|html|body|main)$/;

/** `items` are the boxes of the main list that are on the page now. */
export function outlineOf(root: Box, items: Box[]): DraftOutline {
  const isItem = new Set(items.map(({ element }) => element));
  const [shapes, itemShapes] = [new Set<string>(), new Set<string>()];
  const outline = { heading: "", controls: 0, asksForSecret: false, periphery: "", content: "" };

  function visit(box: Box, outer: string[], inItem: boolean, inSection: boolean): void {
    const isOwn = inItem || isItem.has(box.element);
    if (
      !isOwn &&
      isPeripheral(box, inSection) &&
      !items.some(({ element }) => box.element.contains(element))
    ) {
      outline.periphery += ` ${textOf(box)}`;
      return;
    }
    const path = pathOf(box, outer);
    if (!isOwn) {
      if (headingLevel(box) > 0) outline.heading ||= textOf(box).slice(0, maxHeadingLength);
      if (controlRole(box)) outline.controls++;
      outline.asksForSecret ||= box.shown && isSecretField(box.element);
    }
    const isSection = inSection || /^(main|article|section)$/.test(box.role || box.tag);
    for (const child of box.children) {
      if (typeof child !== "string") visit(child, path, isOwn, isSection);
      else if (child.trim()) {
        shapes.add(path.join(" "));
        if (isOwn) itemShapes.add(path.join(" "));
        else outline.content += ` ${child}`;
      }
    }
  }

  visit(root, [], false, false);
  const first = (all: Set<string>) => [...all].slice(0, maxShapes);
  const hasRobotCheck = [...document.querySelectorAll(robotChecks)].some((element) =>
    element.checkVisibility(),
  );
  return { ...outline, hasRobotCheck, shapes: first(shapes), itemShapes: first(itemShapes) };
}

/** Wrappers of one tag count once, so that a redesign may add or drop one. */
function pathOf({ tag, role }: Box, outer: string[]): string[] {
  const name = (role || tag).slice(0, 30).replace(/[^\w-]/g, "");
  return emphasis.test(name) || outer.at(-1) === name ? outer : [...outer, name].slice(-shapeDepth);
}

/** A header or footer belongs to the section that it is in, if there is one. */
function isPeripheral({ tag, role }: Box, inSection: boolean): boolean {
  if (/^(navigation|banner|contentinfo|complementary|menubar|search)$/.test(role)) return true;
  return tag === "nav" || tag === "aside" || (!inSection && (tag === "header" || tag === "footer"));
}

// Boxes that one template made are built alike, whatever they say. A shape is how a box is built.
import { type Box, boxesIn, perBox } from "../dom/box.ts";
import { isRow } from "../dom/tables.ts";
import { addressPattern } from "./addresses.ts";
import { likeness } from "./likeness.ts";
import { countEach } from "./statistics.ts";

/** Which elements stand in which, and what sort of address each link has. */
export type Shape = ReadonlySet<string>;

/** Writers use these as they please, so they say nothing of a template. */
const formatting = /^(br|wbr|b|i|u|s|em|strong|code|sup|sub|mark|font|del|ins|strike)$/;

export const shapeOf = perBox((box): Shape => {
  const [first] = box.tag === "svg" ? [] : boxesIn(box);
  // Most boxes only wrap another, and a set is copied much faster than it is filled.
  const shape = new Set(first && shapeOf(first));
  if (box.url) shape.add(addressPattern(box.url));
  if (box.tag === "svg") return shape;
  for (const child of box.children) {
    if (typeof child === "string") {
      if (child.trim()) shape.add(`${box.tag} text`);
      continue;
    }
    if (!formatting.test(child.tag)) shape.add(`${box.tag} ${child.tag}`);
    // Only whether two elements have the same classes counts, never what a class is called.
    const classes = classesOf(child).join(" ");
    if (classes) shape.add(`.${classes}`);
    if (child !== first) for (const feature of shapeOf(child)) shape.add(feature);
  }
  return shape;
});

const maxClassLength = 2000;

/** A page has few class attributes, each on many elements. */
const parsedClasses = new Map<string, string[]>();

/** Without their digits, which are an id or a position. */
export const classesOf = perBox(({ element }) => {
  const value = element.getAttribute("class")?.slice(0, maxClassLength) ?? "";
  if (parsedClasses.size > 10_000) parsedClasses.clear();
  const classes =
    parsedClasses.get(value) ?? (value.trim() ? value.replace(/\d+/g, "").trim().split(/\s+/) : []);
  parsedClasses.set(value, classes);
  return classes;
});

/** Boxes of different kinds are never the same thing, however alike they are inside. */
export function kindOf(box: Box): string {
  return isRow(box) ? `row of ${boxesIn(box).length}` : box.tag;
}

/** What most of these boxes have in common. A long list shows that in its first few dozen. */
export function templateOf(boxes: Box[]): Shape {
  const sample = boxes.slice(0, 40);
  const counts = countEach(sample.flatMap((box) => [...shapeOf(box)]));
  return new Set([...counts].flatMap(([one, count]) => (count > sample.length / 2 ? [one] : [])));
}

export function shareAClass(one: Box, other: Box): boolean {
  const classes = classesOf(other);
  return classesOf(one).some((name) => classes.includes(name));
}

/** Whether two siblings of one kind come from the same template. */
export function areAlike(one: Box, other: Box): boolean {
  const alike = likeness(shapeOf(one), shapeOf(other));
  if (isRow(one) || isArticle(one)) return alike >= 0.35;
  const classed = [one, other].filter((box) => classesOf(box).length > 0).length;
  if (classed === 0 || one.tag === "li") return alike >= 0.55;
  return alike >= (shareAClass(one, other) ? 0.5 : 0.75);
}

export function isArticle({ tag, role }: Box): boolean {
  return tag === "article" || role === "article";
}

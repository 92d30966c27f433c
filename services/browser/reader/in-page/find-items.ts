import { withoutCounters } from "#observation/steady-text";
import { type Box, boxesIn, findAll, has, headingLevel, textOf } from "./box.ts";
import { controlRole } from "./controls.ts";
import { identityOf, isOnThisPage, isTime, linksIn, permalinkOf } from "./identity.ts";
import { cellsOf } from "./tables.ts";

/** One of a feed's or a list's repeated things. */
export interface Item {
  box: Box;
  id: string;
  permalink: string | undefined;
  /** The same for all the items of one feed. */
  kind: string;
  floating: boolean;
}

const furnitureTags = new Set(["nav", "aside", "footer", "header", "select"]);
const furnitureRoles = /^(navigation|complementary|contentinfo|banner|menu|menubar|tablist)$/;
const neverItems = /^(p|h[1-6]|tr|td|th|tbody|table|ul|ol|dl|main|pre|form|button|label)$/;
/** Anything longer is a document, unless it stands among articles like it. */
const maxItemSize = 3000;

/**
 * The items of a page, in document order. A task is not shown an item twice, so this errs toward
 * finding none: menus, table rows and running text are never items.
 */
export function findItems(root: Box): Item[] {
  const articles = findAll(root, isArticle).length;
  const search = (parent: Box, floating: boolean): Item[] => {
    if (parent.size === 0 || isFurniture(parent) || cellsOf(parent)) return [];
    const boxes = boxesIn(parent);
    const own = new Map(
      groupByShape(boxes.filter(mayBeItem))
        .flatMap((group) => itemsOfGroup(group, parent, articles))
        .map((item) => [item.box, item]),
    );
    return boxes.flatMap((box) => {
      const item = own.get(box);
      const inner = search(box, box.floating || (floating && boxes.length === 1));
      if (!item || holdsFeed(box, inner)) return inner;
      return [{ ...item, floating: floating || box.floating }];
    });
  };
  return search(root, false);
}

function isArticle({ tag, role }: Box): boolean {
  return tag === "article" || role === "article";
}

export function isFurniture({ tag, role }: Box): boolean {
  return furnitureTags.has(tag) || furnitureRoles.test(role);
}

function mayBeItem(box: Box): boolean {
  if (box.size === 0 || neverItems.test(box.tag) || isFurniture(box)) return false;
  if (box.flow === "inline" && !box.tag.includes("-") && !has(box, (one) => one.flow === "block"))
    return false;
  return !has(box, (inner) => inner.tag === "main" || !!cellsOf(inner));
}

/** Siblings belong together by tag and by their commonest class. Others tell a state or a variant. */
function groupByShape(boxes: Box[]): Box[][] {
  const counts = countEach(boxes.flatMap(classesOf));
  const groups = new Map<string, Box[]>();
  for (const box of boxes) {
    const [name] = classesOf(box).sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
    const shape = isArticle(box) ? "article" : box.tag === "li" ? "li" : `${box.tag}.${name}`;
    const group = groups.get(shape) ?? [];
    groups.set(shape, group);
    group.push(box);
  }
  return [...groups.values()];
}

function classesOf({ element }: Box): string[] {
  return [...element.classList].map((name) => name.replace(/\d+|\b(odd|even)\b/g, ""));
}

function countEach<Value>(values: Value[]): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** A section or a wrapper is not an item itself. A post that quotes another is. */
function holdsFeed(box: Box, inner: Item[]): boolean {
  if (!isArticle(box) && inner.some(({ kind }) => kind === "article")) return true;
  const size = inner.reduce((sum, item) => sum + item.box.size, 0);
  return inner.length > 1 && size > box.size * 0.7;
}

function itemsOfGroup(group: Box[], parent: Box, articles: number): Item[] {
  const [first] = group;
  if (!first || (group.length < 2 && !isArticle(first))) return [];
  const uses = countEach(group.flatMap((box) => [...new Set(linksIn(box).map(({ url }) => url))]));
  const items = group
    .filter((box) => box.size <= maxItemSize || (isArticle(box) && group.length > 1))
    .map((box) => {
      const permalink = permalinkOf(box, (url) => uses.get(url) ?? 0);
      const kind = isArticle(box) ? "article" : `${parent.tag}.${classesOf(parent)[0]} ${box.tag}`;
      return { box, permalink, id: identityOf(box, permalink), kind, floating: false };
    })
    .filter((item) => !isThePage(item));
  if (isArticle(first))
    return items.filter(({ box, permalink }) => articles > 1 || (permalink && has(box, isTime)));
  const convincing = items.filter((item) => parent.role === "feed" || looksLikeItem(item, group));
  return convincing.length >= Math.max(2, group.length * 0.6) ? items : [];
}

/** The page's own story, whose edits must be seen. */
function isThePage({ box, permalink }: Item): boolean {
  if (permalink && isOnThisPage(permalink) && !permalink.includes("#")) return true;
  const [title] = findAll(box, (inner) => headingLevel(inner) === 1);
  return !!title && !linksIn(title).some(({ url }) => url === permalink);
}

function looksLikeItem({ box, permalink }: Item, group: Box[]): boolean {
  const text = textOf(box);
  const isLively = () => has(box, isTime) || withoutCounters(text) !== text;
  if (permalink) {
    // Unnamed twins are more often a page's columns than a list.
    if (group.length < 3 && box.tag === "div" && classesOf(box).length === 0 && !isLively())
      return false;
    const labels = linksIn(box).reduce((sum, link) => sum + link.size, 0);
    const isMenuEntry = box.size - labels < 3 && box.size < 25 && !/\d/.test(text);
    return !isMenuEntry;
  }
  if (box.size < 30 || countTexts(box) < 2 || (group.length < 3 && !has(box, isTime))) return false;
  return box.floating || isLively() || has(box, (inner) => controlRole(inner) === "button");
}

function countTexts(box: Box | string): number {
  if (typeof box === "string") return box.trim() ? 1 : 0;
  return box.children.reduce((sum, child) => sum + countTexts(child), 0);
}

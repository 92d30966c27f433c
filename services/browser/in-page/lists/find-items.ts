import type { Box } from "../dom/box.ts";
import { findMainList } from "./main-list.ts";
import { itemsBySelector, itemsOf } from "./members.ts";
import { permalinksOf } from "./permalinks.ts";
import { type Shape, templateOf } from "./shape.ts";
import { findStragglers } from "./stragglers.ts";

/** One post, card or row of a page's main list. */
export interface Item {
  box: Box;
  /** The link that leads to the item itself. */
  permalink: Box | undefined;
}

export interface List {
  /** In reading order. */
  items: Item[];
  template: Shape;
}

/**
 * The page's main list, by the owner's selector if there is one. `known` is the template of the
 * list that earlier looks found. Each item is one box of the tree afterwards.
 */
export function findList(root: Box, selector: string, known?: Shape): List | undefined {
  const repeat = selector ? undefined : findMainList(root, known);
  const findBoxes = () => {
    if (selector) return itemsBySelector(selector, root);
    if (repeat) return itemsOf(repeat, root);
    return known ? findStragglers(root, known) : [];
  };
  const boxes = inReadingOrder(findBoxes());
  if (boxes.length === 0) return undefined;
  const permalinks = permalinksOf(boxes);
  return {
    items: boxes.map((box, index) => ({ box, permalink: permalinks[index] })),
    template: repeat?.template ?? templateOf(boxes),
  };
}

/** A list that recycles its rows places them by coordinates, and keeps them in the document in any order. */
function inReadingOrder(boxes: Box[]): Box[] {
  if (!boxes.every(isPlacedByCoordinates)) return boxes;
  return boxes
    .map((box) => ({ box, at: box.element.getBoundingClientRect() }))
    .sort((a, b) => a.at.top - b.at.top || a.at.left - b.at.left)
    .map(({ box }) => box);
}

export function isPlacedByCoordinates(box: Box): boolean {
  const { floating, parent, size } = box;
  return floating || (parent?.size === size && isPlacedByCoordinates(parent));
}

// Controls that have no markup of their own: a script handles their clicks, or a label stands in for them.
import { type Box, boxesIn, closest, has, linksIn, perBox } from "./box.ts";
import { boxOf } from "./box-of.ts";
import { controlRole } from "./controls.ts";

const handlerAttributes =
  "[onclick], [onmousedown], [ng-click], [hx-get], [hx-post], [data-action*='click->'], [role=link], [role=treeitem]";
/** Anything larger listens on behalf of what it holds. */
const maxSize = 400;

let listening = new WeakSet<Element>();

/** Only the service can see a page's listeners, so it says which elements have one for clicks. */
export function noteListeners(...elements: Element[]): void {
  listening = new WeakSet(elements);
}

const hasPointer = perBox(({ element }) => getComputedStyle(element).cursor === "pointer");

function reactsToClicks(box: Box): boolean {
  const { element, parent, tag } = box;
  if (!box.shown || /^(html|body|form|label|iframe)$/.test(tag)) return false;
  const hasHandler = listening.has(element) || element.matches(handlerAttributes);
  if (!hasHandler && (!hasPointer(box) || (parent && hasPointer(parent)))) return false;
  // An icon that is drawn only under the pointer has no size, and is clicked through what holds it.
  const { width, height } = element.getBoundingClientRect();
  return width >= 2 && height >= 2;
}

const isMarkedUp = (box: Box) => !!box.url || !!controlRole(box);

/** Whether a box is a button in all but its markup: an icon, a word, or a row that has no link. */
export function isHandled(box: Box): boolean {
  if (box.size > maxSize || !reactsToClicks(box)) return false;
  if (closest(box, (outer) => isMarkedUp(outer) || outer.tag === "label")) return false;
  const isActive = (inner: Box) => isMarkedUp(inner) || reactsToClicks(inner);
  if (!boxesIn(box).some((child) => has(child, isActive))) return true;
  const isRow = /^(tr|li|article|row|listitem)$/.test(box.role || box.tag);
  return hasOwnWords(box) && (isRow || hasPointer(box)) && linksIn(box).length === 0;
}

/** Whether a box says anything outside the links and controls in it. */
export function hasOwnWords(box: Box): boolean {
  return box.children.some((child) =>
    typeof child === "string" ? !!child.trim() : !isMarkedUp(child) && hasOwnWords(child),
  );
}

/** The hidden checkbox, radio button or file field that a label is drawn in place of. */
export function fieldBehind({ element, shown }: Box): HTMLInputElement | undefined {
  const field = shown && element instanceof HTMLLabelElement ? element.control : null;
  if (!(field instanceof HTMLInputElement) || boxOf(field)?.shown) return undefined;
  return /^(checkbox|radio|file)$/.test(field.type) ? field : undefined;
}

/** File fields that only a script opens, when some button is clicked. */
export function hiddenFileFields(): HTMLInputElement[] {
  return [...document.querySelectorAll<HTMLInputElement>("input[type=file]:enabled")].filter(
    (field) => ![field, ...(field.labels ?? [])].some(isDrawn),
  );
}

function isDrawn(element: Element): boolean {
  return element.checkVisibility() && !!boxOf(element)?.shown;
}

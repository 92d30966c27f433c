// Marks for the picture that goes with an approval. They are on the page only while it is taken.
import { markColour } from "#policy/mark-colour";
import { labelsOf } from "../dom/control-identity.ts";
import { isSecretField } from "../dom/controls.ts";
import { nodeAt } from "../dom/nodes.ts";

const colour = `rgb(${markColour.join(" ")})`;
let layer: HTMLElement | undefined;
let concealments: Animation[] = [];

/** Frames a control, and puts its step's number beside it. */
export function markControl(id: number, label: string): void {
  const node = nodeAt(id);
  const surface = node && [node, ...labelsOf(node)].find((one) => one.checkVisibility());
  if (!surface) return;
  // The number overhangs the corner only as far as the page goes, or the picture would cut it off.
  const { top, right } = surface.getBoundingClientRect();
  const overhang = (room: number) => `${-Math.max(0, Math.min(14, room))}px`;
  const [above, beside] = [top + scrollY, document.documentElement.clientWidth - right].map(
    overhang,
  );
  const badge = document.createElement("div");
  badge.textContent = label;
  badge.style.cssText = `all: initial; position: absolute; z-index: 1; right: ${beside}; top: ${above}; padding: 0 6px;
    border-radius: 10px; background: ${colour}; color: #fff; font: bold 14px/20px sans-serif; white-space: pre`;
  cover(surface, `outline: 3px solid ${colour}; outline-offset: 1px; border-radius: 3px`).append(
    badge,
  );
}

/** The field itself is made clear, so its text cannot show even if the page moves under the mask. */
export function maskSecrets(root: ParentNode = document): void {
  for (const element of root.querySelectorAll("*")) {
    if (element.shadowRoot) maskSecrets(element.shadowRoot);
    if (!isSecretField(element)) continue;
    concealments.push(element.animate({ opacity: [0, 0] }, { fill: "both" }));
    cover(element, "background: #495057; border-radius: 3px");
  }
}

export function removeMarks(): void {
  layer?.remove();
  for (const concealment of concealments) concealment.cancel();
  [layer, concealments] = [undefined, []];
}

/** A popover lies above everything else, an open dialog too. */
function cover(element: Element, style: string): HTMLElement {
  if (!layer) {
    layer = document.createElement("div");
    layer.popover = "manual";
    layer.style.cssText = "all: initial; position: absolute; top: 0; left: 0; pointer-events: none";
    document.documentElement.append(layer);
    layer.showPopover();
  }
  const { x, y, width, height } = element.getBoundingClientRect();
  const box = document.createElement("div");
  box.style.cssText = `all: initial; position: absolute; pointer-events: none; left: ${x + scrollX}px;
    top: ${y + scrollY}px; width: ${width}px; height: ${height}px; ${style}`;
  return layer.appendChild(box);
}

/** Where a control is in the top document, or the frame that holds it. Nothing, from a frame of another origin. */
export function boundsOf(id: number) {
  let node = nodeAt(id) ?? null;
  while (node?.ownerDocument.defaultView?.frameElement)
    node = node.ownerDocument.defaultView.frameElement;
  const view = node?.ownerDocument.defaultView;
  if (!node || !view || view !== top) return undefined;
  const { y, height } = node.getBoundingClientRect();
  return { top: y + view.scrollY, bottom: y + height + view.scrollY, scrolled: view.scrollY };
}

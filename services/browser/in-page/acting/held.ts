// One move's control, from its last check until its input has been dispatched.
import { assertDefined } from "#api/assert-defined";
import { targetUrlOf } from "../../links/method-links.ts";
import { boxOf } from "../dom/box-of.ts";
import { identityOf, itemTextOf, ownIdentityOf } from "../dom/control-identity.ts";
import { nodeAt } from "../dom/nodes.ts";
import { aimAt, type Obstacle, type Point } from "./aim.ts";
import { noteForeignOptions } from "./combobox.ts";
import { type ControlFacts, describe } from "./describe.ts";
import { isSearchField } from "./forms.ts";
import { type Delivery, type Device, guardInput } from "./input-guard.ts";

export type Hindrance = Obstacle | "navigated" | "gone" | "changed" | "framed" | "ambiguous";

interface Held {
  node: Element;
  url: string;
  hadFocus: boolean;
  /** Its own identity and its row's text, as they were described. */
  own: string;
  item: string;
  /** Its own identity at the latest look, which may have been under the pointer. */
  latestOwn: string;
}

let held: Held | undefined;
let endGuard: (() => Delivery) | undefined;

/** With an `identity`, only if the node still is what an observation took it for. */
export function describeNode(id: number, identity = ""): ControlFacts | Hindrance {
  const node = nodeAt(id);
  if (!node) return "gone";
  const isSameLink = node instanceof HTMLAnchorElement && identity === targetUrlOf(node.href, node);
  if (identity && !isSameLink && identity !== identityOf(node)) return "changed";
  const facts = describe(node);
  return (facts.follow?.count ?? 1) > 1 ? "ambiguous" : facts;
}

export function aim(id: number): Point | Hindrance {
  const node = nodeAt(id);
  return node ? aimAt(node) : "gone";
}

/** Takes a node for the next move, and describes it one last time. */
export function hold(id: number): ControlFacts | Hindrance {
  const node = nodeAt(id);
  if (!node) return "gone";
  const [own, item] = [ownIdentityOf(node), itemTextOf(node)];
  held = { node, own, item, latestOwn: own, url: location.href, hadFocus: hasFocus(node) };
  if (node.matches("[role=combobox], [aria-haspopup]")) noteForeignOptions(node);
  const facts = describeNode(id);
  // It was the only one when it was described.
  return facts === "ambiguous" ? "changed" : facts;
}

/** What has become of the held control's name and row. A row often shows more under the pointer. */
export function rowChange(): "none" | "harmless" | "other" {
  const control = assertDefined(held);
  const { node, own, item } = control;
  control.latestOwn = ownIdentityOf(node);
  if (!node.isConnected || control.latestOwn !== own) return "other";
  const now = itemTextOf(node);
  if (now === item) return "none";
  // A link's address says what it opens, whatever its row says.
  return boxOf(node)?.url || keepsWords(item, now) ? "harmless" : "other";
}

/** Whether a text has only gained words. A long one is cut short, and then loses its last. */
function keepsWords(before: string, now: string): boolean {
  const words = before.split(" ");
  let kept = 0;
  for (const word of now.split(" ")) if (word === words[kept]) kept++;
  return kept === words.length || (now.endsWith("…") && kept > words.length * 0.75);
}

/** From here on, input that would reach anything but the held control is stopped. */
export function arm(device: Device): Hindrance | undefined {
  const { node, latestOwn, url } = assertDefined(held);
  if (url !== location.href) return "navigated";
  if (!node.isConnected) return "gone";
  if (ownIdentityOf(node) !== latestOwn) return "changed";
  if (device === "keyboard") {
    (node as HTMLElement).focus();
    if (!hasFocus(node)) return "disabled";
  }
  endGuard?.();
  endGuard = guardInput(node, device);
  return undefined;
}

function hasFocus(node: Element): boolean {
  return (node.getRootNode() as Document).activeElement === node && document.hasFocus();
}

/** So that typing replaces what the field holds. */
export function selectContents(): void {
  const { node } = assertDefined(held);
  if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) node.select();
  else getSelection()?.selectAllChildren(node);
}

/**
 * Pages check and save a field when a key comes up, or when it is left. It is not left if that could
 * close its suggestions, or an editor that the page has opened and focused.
 */
export function finishTyping(): void {
  const { node, hadFocus } = assertDefined(held);
  node.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, composed: true }));
  const suggests = node.matches(
    "[role=combobox], [aria-autocomplete], [list], [class*=autocomplete]",
  );
  if (!hadFocus && !suggests && !isSearchField(node)) (node as HTMLElement).blur();
}

export function letGo(): Delivery {
  const delivery = assertDefined(endGuard)();
  endGuard = undefined;
  return delivery;
}

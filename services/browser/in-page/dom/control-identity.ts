import { shorten } from "#wording/shorten";
import { withoutSecrets } from "../../links/secrets.ts";
import { clean, oneLine } from "./box.ts";
import { iconOf, wordsBeside } from "./guess-name.ts";

export const controlSelector =
  "a[href], button, input, select, textarea, summary, [contenteditable], [role=button], [role=tab], [role=checkbox], [role=radio], [role=switch], [role=option], [role^=menuitem]";
/** Controls that hold a value which is typed or chosen. */
export const entryFields =
  "input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox], [type=radio]), select, textarea, [contenteditable]:not([contenteditable=false]), body:read-write, [role=textbox], [role=combobox], [role=slider], [role=spinbutton]";
const namingAttributes = [
  ...["placeholder", "aria-placeholder", "data-placeholder", "alt", "title"],
  ...["data-tooltip", "data-tooltip-content", "data-original-title", "data-bs-original-title"],
];
const itemSelector =
  "article, tr, li, dialog, [role=article], [role=row], [role=listitem], [role$=dialog]";
/** Their text changes by itself, or is no part of what an item says. */
const unsteady =
  "time, output, button, select, textarea, [contenteditable], [role=button], [role=combobox], [role=listbox]";
const maxNameLength = 120;
const maxItemLength = 300;
const maxPartLength = 4096;
const maxRowDepth = 4;

export function tidy(text: string, maxLength: number): string {
  return shorten(oneLine(clean(text)), maxLength);
}

/** What a control is known by from one look to the next, and after a reload. */
export function identityOf(element: Element): string {
  return JSON.stringify([ownIdentityOf(element), itemTextOf(element)]);
}

/** The part of its identity that does not depend on its row. */
export function ownIdentityOf(element: Element): string {
  const attributes = ["role", "type", "name", "data-testid"];
  const parts = [
    element.localName,
    ...attributes.map((name) => element.getAttribute(name)),
    withoutSecrets(element.getAttribute("href") ?? ""),
    element.matches("[type=radio], [type=checkbox]") ? element.getAttribute("value") : null,
    element.closest("fieldset")?.querySelector("legend")?.textContent,
    accessibleName(element),
  ];
  return JSON.stringify(parts.map((part) => part?.slice(0, maxPartLength)));
}

/** Never empty: a control that its page has not named is called by its icon or its neighbours. */
export function accessibleName(element: Element): string {
  return tidy(givenName(element) || guessedName(element), maxNameLength);
}

/** The name that the page gives. One with words goes before a bare sign, such as "×". */
export function givenName(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labels = ids.flatMap((id) => root.getElementById?.(id) ?? []);
  const names = [
    // A combobox may be labelled by its own value.
    labels
      .filter((label) => !(element.matches(entryFields) && element.contains(label)))
      .map((label) => label.textContent)
      .join(" "),
    element.ariaLabel,
    labelsOf(element)
      .map((label) => steadyText(label))
      .join(" "),
    ownText(element),
    ...namingAttributes.map((name) => element.getAttribute(name)),
    ...(element.matches(entryFields) ? [] : namesInside(element)),
    element === document.body ? frameElement?.getAttribute("title") : "",
  ].map((name) => tidy(name ?? "", maxNameLength));
  return names.find((name) => /[\p{L}\p{N}]/u.test(name)) ?? names.find(Boolean) ?? "";
}

function namesInside(element: Element) {
  return [
    element.querySelector("img")?.alt,
    element.querySelector("[aria-label]")?.ariaLabel,
    element.querySelector("[title]")?.getAttribute("title"),
    // Hidden words count here: a drawing's title, or a label that narrow windows do without.
    element.querySelector("style, script") ? "" : element.textContent,
  ];
}

function guessedName(element: Element): string {
  const [before, after] = [
    wordsBeside(element, "previousSibling"),
    wordsBeside(element, "nextSibling"),
  ];
  const name = element.getAttribute("name");
  if (element.matches("[type=radio], [type=checkbox]")) return after || before || name || "unnamed";
  // A hidden file field stands wherever a script has put it.
  if (element.matches("[type=file]")) return name || "File";
  if (element.matches("[role=combobox]:not(input)"))
    return before || (element as HTMLElement).innerText.trim().split("\n")[0] || "unnamed";
  if (element.matches(entryFields)) return before || name || "unnamed";
  return iconOf(element) || name || (before || after ? `beside ${before || after}` : "unnamed");
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  return [...((element as HTMLInputElement).labels ?? [])];
}

/** What a field holds is its value, and never its name. */
function ownText(element: Element): string {
  if (element instanceof HTMLInputElement)
    return /^(button|submit|reset)$/.test(element.type) ? element.value : "";
  if (element.matches(entryFields)) return "";
  return element instanceof HTMLElement ? element.innerText : (element.textContent ?? "");
}

/** The start of the post, row or dialog that a control belongs to. */
export function itemTextOf(element: Element): string {
  const item = element.parentElement?.closest(itemSelector) ?? repeatedRowOf(element);
  return item ? steadyText(item) : "";
}

/** A row that has no markup of its own shows by having a neighbour of the same tag and class. */
function repeatedRowOf(element: Element): Element | undefined {
  let row = element.parentElement;
  for (let depth = 0; row && depth < maxRowDepth; depth++, row = row.parentElement) {
    const kind = row.getAttribute("data-testid") ?? row.className;
    const { localName } = row;
    const isRepeated = [row.previousElementSibling, row.nextElementSibling].some(
      (other) =>
        other?.localName === localName &&
        kind === (other.getAttribute("data-testid") ?? other.className),
    );
    if (kind && isRepeated) return row;
  }
  return undefined;
}

function steadyText(root: Element): string {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ALL, (node) => {
    if (node instanceof Text) return NodeFilter.FILTER_ACCEPT;
    const isRead = node instanceof Element && !node.matches(unsteady) && isRendered(node);
    return isRead ? NodeFilter.FILTER_SKIP : NodeFilter.FILTER_REJECT;
  });
  let text = "";
  while (text.length <= maxItemLength && walker.nextNode())
    text = oneLine(`${text} ${walker.currentNode.nodeValue}`);
  return tidy(text, maxItemLength);
}

function isRendered(element: Element): boolean {
  return element.checkVisibility() || getComputedStyle(element).display === "contents";
}

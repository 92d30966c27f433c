import { defuseRefs } from "#observation/refs";
import { type Box, clean, closest, findAll, oneLine, textOf } from "./box.ts";
import { entryFields } from "./control-identity.ts";
import { maxOptions } from "./look.ts";

const controlRoles = new Set([
  ...["button", "tab", "checkbox", "radio", "switch", "option", "slider", "spinbutton"],
  ...["menuitem", "menuitemcheckbox", "menuitemradio", "textbox", "searchbox", "combobox"],
]);
const buttonTypes = new Set(["button", "submit", "reset", "image"]);
const secretField =
  /pass-?(word|code|phrase|wd)|one.?time.?code|cc-(number|csc)|card.?(num|no\b)|(api|private|secret).?key|(api|app|client).?secret|access.?token|(verification|security|auth|sms).?code|(?<![a-z])(t?otp|2fa|mfa|pwd|pin|cv[cv])(?![a-z])/;
/** Only a whole label counts, since "Password hint" is no secret. */
const secretLabel =
  /^\s*((new|old|current|your) )?(password|passcode|one.time code|card number|api key)\W*$/i;
const maxNameLength = 120;

/** The kind of control that a box is, if it is one. */
export function controlRole({ element, tag, role, url, shown }: Box): string | undefined {
  if (!shown || url) return undefined;
  if (element instanceof HTMLInputElement) {
    if (buttonTypes.has(element.type)) return "button";
    return /^(checkbox|radio|password|file)$/.test(element.type) ? element.type : "textbox";
  }
  if (tag === "select") return tag;
  if (tag === "textarea" || (tag === "body" && document.designMode === "on")) return "textbox";
  if (controlRoles.has(role)) return role;
  if (tag === "button" || tag === "summary" || (tag === "a" && element.hasAttribute("href")))
    return "button";
  return /^(|true|plaintext-only)$/.test(element.getAttribute("contenteditable") ?? "false")
    ? "textbox"
    : undefined;
}

/** The type of a field that takes something other than any text. */
export function fieldKind(element: Element): string | undefined {
  if (!(element instanceof HTMLInputElement)) return undefined;
  if (element.role === "combobox") return "combobox";
  if (element.type === "datetime-local") return "datetime";
  const isTyped = /^(date|time|month|week|number|range|color|email|url|tel)$/.test(element.type);
  return isTyped ? element.type : undefined;
}

/** What a model must know to fill a field in. */
export function fieldRules(element: Element): string[] {
  return [
    element.matches(":required, [aria-required=true]") && "required",
    element.matches("select[multiple]") && "multiple",
    element.matches("input[readonly], textarea[readonly]") && "readonly",
  ].filter((rule) => rule !== false);
}

export function takesEntry(element: Element): boolean {
  return element.matches(entryFields);
}

export function controlState(element: Element): string[] {
  const is = (name: string) => element.getAttribute(`aria-${name}`) === "true";
  return [
    (is("checked") || element.matches(":checked")) && "checked",
    ...["selected", "pressed", "expanded"].filter(is),
    (is("disabled") || element.matches(":disabled")) && "disabled",
  ].filter((state) => state !== false);
}

/** What the page calls something that shows no words: an icon, a picture, an empty field. */
export function nameOf(box: Box): string {
  const named = (element: Element) =>
    ["aria-label", "alt", "placeholder", "title"]
      .map((name) => element.getAttribute(name)?.trim())
      .find(Boolean);
  const [first] = findAll(box, ({ element, shown }) => shown && !!named(element));
  const name = (first && named(first.element)) ?? "";
  return oneLine(clean(name.slice(0, maxNameLength)));
}

/** What stands for a control whose own text says too little, such as a bare count or a field. */
export function controlLabel(box: Box): string | undefined {
  const { element } = box;
  const value = spelledOut(clean(shownValue(element)));
  if (element instanceof HTMLInputElement && buttonTypes.has(element.type))
    return value || nameOf(box);
  if (value) return `${nameOf(box)}: ${value}`.replace(/^: /, "");
  const text = textOf(box);
  const name = nameOf(box);
  if (!text && repeatsItsLabel(box, name)) return "";
  if (name.includes(text)) return name;
  return /\p{L}{2}/u.test(text) ? undefined : `${text} ${name}`.trim();
}

/** A text of several lines is written as JSON, so that a model can type it back with its layout whole. */
function spelledOut(value: string): string {
  if (!value.trim().includes("\n")) return oneLine(value);
  // Reading joins runs of spaces, and rounds the brackets of what could pass for a ref.
  return JSON.stringify(value)
    .replace(/(?<= ) /g, "\\u0020")
    .replace(/\[[^[\]]*\]/g, (text) =>
      defuseRefs(text) === text ? text : `\\u005b${text.slice(1)}`,
    );
}

/** A checkbox is often named for screen readers by the very words that stand beside it. */
function repeatsItsLabel(box: Box, name: string): boolean {
  if (!/^(checkbox|radio|switch)$/.test(controlRole(box) ?? "")) return false;
  const line = closest(box.parent, ({ size }) => size > 0);
  return !!line && line.size < 300 && textOf(line).toLowerCase().includes(name.toLowerCase());
}

/** A bare count with the word that its label counts by: "1.2K" and "1234 Likes. Like" give "1.2K Likes". */
export function counterLabel(box: Box): string | undefined {
  const count = textOf(box);
  const word = /^\d[\d.,]* (\p{L}+)(?:\. [\p{L} ]+)?$/u.exec(nameOf(box))?.[1];
  return word && /^\d[\d.,]*\p{L}?$/u.test(count) ? `${count} ${word}` : undefined;
}

function shownValue(element: Element): string {
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options]
      .filter(({ hidden, selected }, index) => !hidden && (selected || index < maxOptions))
      .map(({ label, selected }) => (selected ? `${label} (selected)` : label));
    return labels.join(", ") + (element.length > maxOptions ? ", …" : "");
  }
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement))
    return element.ariaValueNow ?? "";
  if (element instanceof HTMLInputElement && element.type === "range")
    return `${element.value} (${element.min || 0} to ${element.max || 100})`;
  return isSecretField(element) || /^(checkbox|radio|file)$/.test(element.type)
    ? ""
    : element.value;
}

/** A "show password" switch turns the field into plain text, but leaves its other signs. */
export function isSecretField(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement))
    return false;
  if (buttonTypes.has(element.type) || /^(checkbox|radio)$/.test(element.type)) return false;
  const { type, name, id } = element;
  const signs = `${type} ${element.getAttribute("autocomplete")} ${name} ${id}`;
  return (
    secretField.test(signs.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase()) ||
    [element.ariaLabel, element.labels?.[0]?.textContent].some((label) =>
      secretLabel.test(label ?? ""),
    ) ||
    getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none"
  );
}

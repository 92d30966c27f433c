import { type Box, oneLine } from "../dom/box.ts";
import { boxOf } from "../dom/box-of.ts";
import { accessibleName, givenName, tidy } from "../dom/control-identity.ts";
import { controlRole, controlState, takesEntry } from "../dom/controls.ts";
import { idOf, nodeAt } from "../dom/nodes.ts";
import { valueIn } from "./values.ts";

/** A document at one moment, to be compared with another. */
export interface Glance {
  documentId: number;
  title: string;
  /** All that it shows, with each control's state. */
  lines: string[];
  /** Those of the lines that are marked as a message to the user. */
  messages: string[];
  /** What the browser has told the user against a form's fields since the glance before. */
  objections: { name: string; message: string }[];
  /** How the control that is acted on is drawn, if it is in this document. */
  look: string;
}

const messageSelector =
  "[role=alert], [role=status], [class*=error i], [class*=flash], [class*=notice], [class*=success], [class*=toast], .alert, .invalid-feedback";
const maxLines = 5000;
const maxLineLength = 1000;

const objections = new Map<Element, string>();

function noteObjection({ target }: Event): void {
  const field = target as HTMLInputElement;
  objections.set(field, field.validationMessage);
}

export async function glance(controlId: number): Promise<Glance> {
  if (document.readyState === "loading")
    await new Promise((resolve) => document.addEventListener("readystatechange", resolve));
  addEventListener("invalid", noteObjection, true);
  const told = [...objections].map(([field, message]) => ({
    name: accessibleName(field),
    message,
  }));
  objections.clear();
  const control = nodeAt(controlId);
  return {
    documentId: idOf(document.documentElement),
    title: tidy(document.title, 120),
    ...linesOf(boxOf(document.documentElement), control),
    objections: told,
    look: control ? lookOf(control) : "",
  };
}

function lookOf(control: Element): string {
  const classes = [control, ...control.children].flatMap(({ classList }) => [...classList]);
  return classes.filter((name) => !/hover|focus|ripple/.test(name)).join(" ");
}

/** The value of `control` is left out, since it is read back by itself. */
function linesOf(root: Box | undefined, control: Element | undefined) {
  const [lines, messages]: [string[], string[]] = [[], []];
  let [line, isMessage] = ["", false];
  const endLine = () => {
    const text = oneLine(line).slice(0, maxLineLength).toWellFormed();
    if (text && lines.length < maxLines) {
      lines.push(text);
      if (isMessage) messages.push(text);
    }
    [line, isMessage] = ["", false];
  };
  const visit = (box: Box, inMessage: boolean) => {
    const isInside = inMessage || (box.size < 300 && box.element.matches(messageSelector));
    const isControl = !!controlRole(box) || box.element === control;
    const isApart = box.flow === "block" || isControl;
    if (isApart) endLine();
    else if (box.flow === "spaced") line += " ";
    for (const child of box.element === control && takesEntry(control) ? [] : box.children) {
      if (typeof child !== "string") visit(child, isInside);
      else {
        line += child;
        isMessage ||= isInside && !!child.trim();
      }
    }
    if (isControl) line += stateOf(box, box.element === control);
    if (isApart) endLine();
  };
  if (root) visit(root, false);
  endLine();
  return { lines, messages };
}

function stateOf({ element, size }: Box, isActedOn: boolean): string {
  if (isActedOn && takesEntry(element)) return "";
  const value = size === 0 ? valueIn(element) : "";
  const state = controlState(element).join(", ");
  const name = size > 0 ? "" : state ? accessibleName(element) : givenName(element);
  return `${name}${value && `: ${value}`}${state && ` (${state})`}`;
}

import {
  type Box,
  boxesIn,
  has,
  headingLevel,
  isTime,
  linksIn,
  oneLine,
  textOf,
} from "../dom/box.ts";
import { addressOf, boxOf } from "../dom/box-of.ts";
import { accessibleName, labelsOf } from "../dom/control-identity.ts";
import {
  controlLabel,
  controlRole,
  controlState,
  counterLabel,
  nameOf,
  takesEntry,
} from "../dom/controls.ts";
import { fieldBehind, hasOwnWords, hiddenFileFields, isHandled } from "../dom/handlers.ts";
import { cellsOf, rowIdOf } from "../dom/tables.ts";
import type { Targets } from "../dom/targets.ts";
import { iconNameOf, joinStrikes } from "../dom/typography.ts";
import { type DraftBlock, mark, marks } from "../draft.ts";
import { isCounter, isFigure, phrase } from "./phrases.ts";

const menuEntry = new RegExp(`^[^\\p{Cc}]{1,32}${marks.source}$`, "u");
/** A control with more text than this is a card that can be clicked. */
const maxLabelSize = 60;
/** How much of a very long line stays in `Writer.line`. */
const lineEndLength = 1000;

interface Options {
  targets: Targets;
  /** Whether controls get refs. Without, only their words are kept. */
  controls: boolean;
  /** URLs that need no wordless link, since a link with words leads there too. */
  worded: Set<string | undefined>;
  /** Set while an item is written, whose times, counters and controls are marked as phrases. */
  inItem?: boolean;
  /** A URL whose ref is given elsewhere. */
  permalink?: string;
  /** Blocks that stand in for a box. */
  replacements?: Map<Box, DraftBlock[]>;
  /** The boxes around those. They are only layout, even if they are rows or controls. */
  around?: Set<Box>;
}

export function writePage(root: Box, targets: Targets, replacements: Map<Box, DraftBlock[]>) {
  const around = new Set<Box>();
  for (const box of replacements.keys())
    for (let at = box.parent; at && !around.has(at); at = at.parent) around.add(at);
  const worded = wordedUrls(root);
  const blocks = new Writer({ targets, controls: true, worded, replacements, around }).all([root]);
  const uploads = (targets.forActing ? hiddenFileFields() : []).map((field) => ({
    text: `${accessibleName(field)}${mark(targets.control("file", field))}`,
  }));
  return [...blocks, ...uploads];
}

/** An item's lines and cells. */
export function writeParts(
  item: Box,
  options: Pick<Options, "targets" | "controls" | "permalink">,
): string[] {
  // As a list's entry it would get a bullet.
  const box =
    item.tag === "li" || item.role === "listitem" ? { ...item, tag: "div", role: "" } : item;
  return new Writer({ ...options, worded: wordedUrls(item), inItem: true })
    .all([box])
    .flatMap(({ text }) => text.split("\n"));
}

function wordedUrls(box: Box): Set<string | undefined> {
  return new Set(linksIn(box).flatMap(({ url, size }) => (size > 0 ? [url] : [])));
}

/** Writes boxes as blocks of text, in reading order. */
class Writer {
  private readonly blocks: DraftBlock[] = [];
  private line = "";
  /** The start of a very long line. Links look at the end of `line`, which costs its whole length each time. */
  private lineStart = "";
  /** Starts the next line that has any text: a heading's hashes or a list's bullet. */
  private prefix = "";
  /** A run of list entries that are each one short link. They share a line. */
  private menu: { block: DraftBlock; prefix: string } | undefined;
  private listDepth = 0;
  private inCode = false;

  constructor(private readonly options: Options) {}

  all(children: Box["children"]): DraftBlock[] {
    this.write(children);
    this.endLine();
    return this.blocks;
  }

  private write(children: Box["children"], list?: Box): void {
    let number = Number(list?.element.getAttribute("start") ?? 1);
    for (const child of children) {
      if (typeof child === "string") this.line += child;
      else if (child.tag !== "li" && child.role !== "listitem") this.box(child, "");
      else this.box(child, list?.tag === "ol" ? `${number++}. ` : "- ");
    }
  }

  private box(box: Box, bullet: string): void {
    const replacement = this.options.replacements?.get(box);
    const cells = this.options.around?.has(box) ? undefined : cellsOf(box);
    if (replacement || cells) {
      this.endLine();
      this.blocks.push(...(replacement ?? this.row(box, cells ?? [])));
      return;
    }
    if (box.flow === "block") this.block(box, bullet);
    else {
      const gap = box.flow === "spaced" ? " " : "";
      this.line += gap;
      this.content(box);
      this.line += gap;
    }
  }

  private block(box: Box, bullet: string): void {
    this.endLine();
    const { listDepth, inCode } = this;
    const level = headingLevel(box);
    if (level > 0) this.prefix = `${"#".repeat(level)} `;
    else if (bullet) this.prefix = "  ".repeat(this.listDepth++) + bullet;
    this.inCode ||= box.tag === "pre";
    this.content(box);
    this.endLine();
    if (level > 0 || bullet) this.prefix = "";
    this.listDepth = listDepth;
    this.inCode = inCode;
  }

  private content(box: Box): void {
    const { around, inItem } = this.options;
    const role = controlRole(box) ?? (this.isHandled(box) ? "button" : undefined);
    const field = this.options.targets.forActing ? fieldBehind(box) : undefined;
    if (around?.has(box)) this.write(box.children, box);
    else if (box.url) this.link(box, box.url);
    else if (role && !this.isWrapper(box)) this.control(box, role);
    else if (field) this.label(box, field);
    else if (inItem && isTime(box)) this.time(box);
    else if (inItem && isCounter(box) && !has(box, isClickable))
      this.line += phrase("counter", textOf(box));
    else if (box.tag === "iframe" || box.tag === "frame") this.frame(box);
    // A picture of a figure, such as a row of stars.
    else if (box.role === "img" && box.size === 0 && /\d/.test(nameOf(box)))
      this.line += ` ${nameOf(box)} `;
    else this.write(box.children, box);
  }

  private link(box: Box, url: string): void {
    const { targets, worded, permalink, inItem } = this.options;
    // An item's pictures and statistics lie under its permalink, which already leads to them.
    const isOwn =
      url === permalink || (url.startsWith(`${permalink}/`) && (box.size === 0 || isFigure(box)));
    if (box.size === 0 && (worded.has(url) || isOwn)) return;
    const ref = isOwn ? "" : mark(targets.link(url, box.element));
    // Neighbours that lead to one place, such as a name and a handle, read as one link.
    if (ref && this.line.trimEnd().endsWith(ref))
      this.line = `${this.line.trimEnd().slice(0, -ref.length)} `;
    if (box.size === 0) this.line += ` ${nameOf(box) || this.missingName(box)}${ref} `;
    else if (inItem && isFigure(box) && (url !== permalink || isCounter(box)))
      this.line += ` ${phrase("counter", counterLabel(box) ?? textOf(box))}${ref} `;
    else {
      this.write(box.children);
      this.attach(ref);
      // With no ref to end it, a time would run into the next word.
      if (!ref) this.line += " ";
    }
  }

  private time(box: Box): void {
    const [link] = linksIn(box);
    const { targets, permalink } = this.options;
    const ref =
      link?.url && link.url !== permalink ? mark(targets.link(link.url, link.element)) : "";
    this.line += phrase("time", textOf(box), box.element.getAttribute("datetime") ?? "") + ref;
  }

  private control(box: Box, role: string): void {
    const { targets, inItem } = this.options;
    const ref = this.getsRef(box) ? mark(this.targetOf(box, role)) : "";
    const holdsControls = targets.forActing && boxesIn(box).some((child) => this.isActive(child));
    const isCard = linksIn(box).length > 0 || holdsControls || (inItem && box.size > maxLabelSize);
    const label = isCard ? undefined : inItem ? this.labelInItem(box, role) : this.labelOf(box);
    this.line += " ";
    if (label === undefined) {
      this.write(box.children);
      this.attach(ref);
    } else this.line += label + ref;
    this.line += " ";
  }

  /** A link such as `href="#"` is a button to a reader that may click. Any other is given its address. */
  private targetOf({ element }: Box, role: string): number {
    const { targets, inItem } = this.options;
    const url = targets.forActing || inItem ? undefined : addressOf(element);
    return url ? targets.link(url, element) : targets.control(role, element);
  }

  private label(box: Box, field: HTMLInputElement): void {
    this.write(box.children);
    if (box.size === 0) this.line += ` ${accessibleName(field)}`;
    if (this.getsRef(box)) this.attach(mark(this.options.targets.control(field.type, field)));
  }

  /** A form's rows can pass for a list, so a reader that may act always gets their fields. */
  private getsRef({ element }: Box): boolean {
    const { controls, targets, permalink } = this.options;
    if (controls || !targets.forActing) return controls;
    return takesEntry(element) || (!permalink && !!element.closest("form"));
  }

  /** A menu's item that only holds its link or button needs no ref beside theirs. */
  private isWrapper(box: Box): boolean {
    if (!this.options.targets.forActing || box.role !== "menuitem" || hasOwnWords(box))
      return false;
    return boxesIn(box).some((child) => has(child, isClickable));
  }

  private isHandled(box: Box): boolean {
    return this.options.targets.forActing && this.options.controls && isHandled(box);
  }

  private isActive(box: Box): boolean {
    return has(box, (inner) => !!controlRole(inner) || this.isHandled(inner));
  }

  private labelOf(box: Box): string | undefined {
    const label = controlLabel(box);
    if (label === undefined || box.size > 0 || nameOf(box)) return label;
    const name = this.missingName(box);
    return name && label && !label.includes(name) ? `${name}: ${label}` : label || name;
  }

  /** For a reader that may act: the name of a wordless control, unless its words stand beside it. */
  private missingName({ element }: Box): string {
    if (!this.options.targets.forActing) return "";
    const isField = takesEntry(element) || element.matches("[type=checkbox], [type=radio]");
    const labels = labelsOf(element);
    if (isField && (labels.length === 0 || labels.some((label) => boxOf(label)?.size))) return "";
    return accessibleName(element);
  }

  /** Without a ref to tell its state, a control's words must. One that shows none is left out. */
  private labelInItem(box: Box, role: string): string {
    const kind = isFigure(box) ? "counter" : "control";
    const label = () => this.labelOf(box) ?? textOf(box);
    if (this.getsRef(box)) return phrase(kind, label());
    const state = controlState(box.element);
    if (/^(checkbox|radio|switch)$/.test(role) && box.size === 0)
      return phrase(kind, state.includes("checked") ? "(checked)" : "");
    if (box.size === 0 && role === "button" && box.tag !== "input") return "";
    const words = counterLabel(box) ?? label();
    return phrase(kind, words && state.includes("disabled") ? `${words} (disabled)` : words);
  }

  private frame({ element, shown }: Box): void {
    if (!shown || element.clientWidth < 2 || element.clientHeight < 2) return;
    this.endLine();
    const large = element.clientWidth * element.clientHeight > (innerWidth * innerHeight) / 4;
    this.blocks.push({ text: mark(this.options.targets.frame(element, large)) });
  }

  /** Puts a ref right after the last word written, even if that word's line has ended. */
  private attach(ref: string): void {
    const last = this.blocks.at(-1);
    if (!this.line.trim() && last) last.text += ref;
    else {
      const words = this.line.trimEnd();
      const settled = words.length > 2 * lineEndLength ? words.length - lineEndLength : 0;
      this.lineStart += words.slice(0, settled);
      this.line = words.slice(settled) + ref + this.line.slice(words.length);
    }
  }

  private row(row: Box, cells: Box[]): DraftBlock[] {
    const texts = cells.map((cell) => {
      const lines = new Writer(this.options).all([cell]).map(({ text }) => text);
      return oneLine(lines.join(" ")) || pictureIn(cell);
    });
    if (!texts.some(Boolean)) return [];
    if (this.isHandled(row))
      texts.push(`${texts.pop()}${mark(this.options.targets.control("button", row.element))}`);
    if (this.options.inItem) return texts.map((text) => ({ text }));
    return [{ text: texts.join(" | ").trim(), rowId: rowIdOf(row) }];
  }

  private endLine(): void {
    const line = this.lineStart + this.line;
    this.lineStart = this.line = "";
    // Most blocks only hold other blocks.
    if (!line) return;
    const text = this.inCode
      ? line.replace(/^\n+/, "").trimEnd()
      : joinStrikes(line.split("\n").map(oneLine).filter(Boolean).join("\n"));
    if (!text) return;
    const isEntry = this.prefix.endsWith("- ") && menuEntry.test(text);
    const last = this.blocks.at(-1);
    if (isEntry && last && last === this.menu?.block && this.prefix === this.menu.prefix) {
      last.text += ` ${text}`;
    } else {
      const block = { text: this.prefix + text };
      this.blocks.push(block);
      this.menu = isEntry ? { block, prefix: this.prefix } : undefined;
    }
    this.prefix = "";
  }
}

/** A cell that holds only a picture or an icon says something by it, such as a status. */
function pictureIn(cell: Box): string {
  if (boxesIn(cell).length === 0 || has(cell, isClickable)) return "";
  return nameOf(cell) || iconNameOf(cell.element);
}

function isClickable(box: Box): boolean {
  return !!box.url || !!controlRole(box);
}

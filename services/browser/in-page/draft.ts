// What the in-page reader hands to the service, which gives the refs their numbers.

import type { DraftOutline } from "./reading/outline.ts";

/** Something in the text that a ref will stand for, or a frame whose text goes there. */
export type Target =
  { url: string } | { role: string; state: string[] } | { frame: true; large: boolean };

/** The element behind a target. */
export interface TargetNode {
  id: number;
  /** What it was when it was seen. Feeds recycle their nodes, and pages relabel them. */
  identity: string;
  /** Targets with one key get one ref, in every observation of their document. */
  key: string;
}

export interface DraftPhrase {
  text: string;
  kind: "words" | "time" | "counter" | "control";
  datetime?: string;
}

export interface DraftItem {
  /** The target of the link that leads to the item itself. */
  permalink: number | undefined;
  /** Without marks. */
  text: string;
  phrases: DraftPhrase[];
  advertisement: boolean;
  author?: { name: string; target: number };
}

export interface DraftBlock {
  /** Holds a `mark` for each target. */
  text: string;
  item?: DraftItem;
  rowId?: string;
}

/** The addresses of a list's other pages. */
export interface Paging {
  next?: string;
  previous?: string;
  /** The furthest page that is linked, and how many pages on it is. */
  last?: { url: string; pagesAhead: number };
}

/** As the proto's Cut. */
export type DraftCut = "end" | "elements" | "text" | "options" | "frames";

export interface Draft {
  /** Another after each load. */
  documentId: number;
  url: string;
  title: string;
  blocks: DraftBlock[];
  targets: Target[];
  /** One for each target. */
  nodes: TargetNode[];
  /** Why the read of the main list stopped. Undefined for a page without one. */
  listEnd: "complete" | "count" | "deadline" | "button" | undefined;
  /** Where the main list goes on. */
  paging: Paging;
  /** The main list's newest items are its last. */
  growsAtEnd: boolean;
  /** How the main list's items are built. A further page of it has the same. */
  template: string[];
  /** It has little content of its own, so a large frame is taken for the page itself. */
  isShell: boolean;
  outline: DraftOutline | undefined;
  cuts: DraftCut[];
}

/** Made of control characters, which page text never holds. */
export function mark(target: number): string {
  return `\u0001${target}\u0002`;
}

export const marks = new RegExp(mark(0).replace("0", "(\\d+)"), "g");

/** For the start of a text, which may end inside a mark. */
export function withoutBrokenMark(text: string): string {
  const opening = text.lastIndexOf("\u0001");
  return opening > text.lastIndexOf("\u0002") ? text.slice(0, opening) : text;
}

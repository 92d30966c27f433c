import {
  type DraftBlock,
  type DraftCut,
  marks,
  type Target,
  withoutBrokenMark,
} from "../in-page/draft.ts";
import type { Refs } from "./refs.ts";

/** Keeps an observation well inside one RPC message. */
const maxBytes = 2_000_000;
/** A block that does not fit is shortened if it is larger than this. A smaller one ends the page. */
const hugeBytes = 50_000;
const blockOverhead = 60;
const refOverhead = 24;

/** The space that is left in an observation, and what has been cut from it. */
export class Room {
  readonly cuts = new Set<DraftCut>();
  isFull = false;
  private bytes = 0;

  constructor(private readonly refs: Refs) {}

  /** The block, or the start of a huge one. Undefined once the observation is full. */
  fit(block: DraftBlock, targets: Target[]): DraftBlock | undefined {
    const left = maxBytes - this.bytes - this.refs.bytes;
    const size = sizeOf(block, targets);
    this.isFull ||= size > left && Math.min(size, left) < hugeBytes;
    if (this.isFull) return void this.cuts.add("end");
    if (size <= left) return block;
    this.cuts.add("text");
    // Half is left for what follows it.
    let start = block;
    while (sizeOf(start, targets) > left / 2) start = halve(start);
    return start;
  }

  /** Counts a finished block. Its links are counted as they get their refs. */
  take(block: { text: string; item?: object }): void {
    this.bytes += textBytesOf(block);
  }
}

/** An item's text is there three times: as the block's, as its own, and as its phrases. */
function textBytesOf({ text, item }: { text: string; item?: object }): number {
  return Buffer.byteLength(text) * (item ? 3 : 1) + blockOverhead;
}

function sizeOf(block: DraftBlock, targets: Target[]): number {
  const marked = new Set([...block.text.matchAll(marks)].map(([, at]) => targets[Number(at)]));
  return [...marked].reduce(
    (sum, target) => sum + refOverhead + (target && "url" in target ? target.url.length : 0),
    textBytesOf(block),
  );
}

function halve({ text, item, rowId }: DraftBlock): DraftBlock {
  const start = `${withoutBrokenMark(text.slice(0, text.length / 2)).toWellFormed()}…`;
  const words = `${item?.text.slice(0, start.length).toWellFormed()}…`;
  return {
    text: start,
    rowId,
    item: item && { ...item, text: words, phrases: [{ kind: "words", text: words }] },
  };
}

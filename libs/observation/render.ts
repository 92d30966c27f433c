import { type Block, ListEnd, type Observation } from "#proto/errand/browser/v1/observation";
import { describeCuts } from "./cuts.ts";
import { foldCounters } from "./fold-counters.ts";
import { untrusted } from "./untrusted.ts";

/** One observation holds at most this many tokens. The rest is paged. */
export const maxPageTokens = 12_000;

/** Room for the mark, the page number and the notes on how the read ended. */
const markTokens = 70;
const minBodyTokens = 100;
const maxShownUrl = 200;

const listEndNotes = new Map([
  [ListEnd.COUNT, "The list has more items."],
  [ListEnd.BUTTON, "The list has more items behind a button."],
  [ListEnd.DEADLINE, "The page was still loading when the read ended."],
]);

export interface RenderedPage {
  text: string;
  /** The blocks that end on this page. */
  blocks: Block[];
}

/**
 * An observation as a model is given it: pages of whole blocks, each marked as untrusted.
 * `site read` shows the same text. `notes` are Errand's own words, and stand outside the mark.
 */
export function renderPages(
  { url, title, blocks, listEnd, cut, cuts }: Observation,
  pageTokens = maxPageTokens,
  notes: string[] = [],
  firstPageTokens = pageTokens,
): RenderedPage[] {
  const shownUrl = url.slice(0, maxShownUrl).replace(/["<>]/g, encodeURIComponent);
  // On every page, since a model may never ask for the last.
  const allNotes = cut ? [...notes, describeCuts(cuts)] : notes;
  const frame = frameTokens({ url, title }, allNotes);
  const roomIn = (tokens: number) => Math.max(tokens - frame, minBodyTokens);
  const pages = paginate(blocks, roomIn(firstPageTokens), roomIn(pageTokens));
  return pages.map((page, index) => {
    const part = pages.length > 1 ? ` page="${index + 1} of ${pages.length}"` : "";
    const isLast = index === pages.length - 1;
    const lines = [
      untrusted([title, ...foldCounters(page.lines)].join("\n"), ` url="${shownUrl}"${part}`),
      ...allNotes,
      isLast && listEndNotes.get(listEnd),
    ];
    return { text: lines.filter(Boolean).join("\n"), blocks: page.blocks };
  });
}

/** The least room in which an observation is one page. */
export function tokensNeeded(observation: Observation, notes: string[]): number {
  const body = observation.blocks.reduce((sum, { text }) => sum + estimateTokens(text) + 1, 0);
  const cutNote = observation.cut ? [describeCuts(observation.cuts)] : [];
  return frameTokens(observation, [...notes, ...cutNote]) + body;
}

function frameTokens({ url, title }: Pick<Observation, "url" | "title">, notes: string[]): number {
  return estimateTokens([url.slice(0, maxShownUrl), title, ...notes].join("\n")) + markTokens;
}

function paginate(blocks: Block[], firstRoom: number, room: number) {
  let page = { lines: [] as string[], blocks: [] as Block[], used: 0 };
  const pages = [page];
  const left = () => (pages.length === 1 ? firstRoom : room) - page.used;
  for (const block of blocks) {
    const isWhole = estimateTokens(block.text) < Math.max(left(), page.used > 0 ? room : 0);
    const pieces = isWhole ? [block.text] : split(block.text, room, room - left());
    for (const [index, piece] of pieces.entries()) {
      const tokens = estimateTokens(piece) + 1;
      if (index > 0 || (isWhole && tokens > left())) {
        page = { lines: [], blocks: [], used: 0 };
        pages.push(page);
      }
      page.lines.push(piece);
      page.used += tokens;
    }
    page.blocks.push(block);
  }
  return pages;
}

/** Cuts a block that no page can hold: between words where it can, never inside a ref or an emoji. */
function split(text: string, room: number, taken: number): string[] {
  const atoms = /\[[\w ]{1,60}\]|\p{RI}{2}| ?[a-z]{1,20}|.(?:\p{M}|\p{EMod}|\u200d.){0,12}/gisu;
  const pieces: string[] = [];
  let [start, used, space] = [0, taken, 0];
  for (const { 0: atom, index } of text.matchAll(atoms)) {
    const tokens = weigh(atom);
    if (used + tokens >= room) {
      const end = space > start && index - space < 40 ? space : index;
      pieces.push(text.slice(start, end));
      [start, used] = [end, estimateTokens(text.slice(end, index))];
    }
    used += tokens;
    if (atom.startsWith(" ")) space = index;
  }
  return [...pieces, text.slice(start)];
}

/** A run of consonants is no word, and falls into many tokens. */
const tokenLike =
  /[b-df-hj-np-tv-xz]{2}(?=[b-df-hj-np-tv-xz])| ?[A-Z]?[a-z]{1,5}|\d{1,3}| ?[^ \d]| +/gu;
const tokensByUtf8Length = [0, 1, 0.7, 1.5, 3];

/** Errs high, since providers count differently. Digits, signs and emoji cost more than words. */
export function estimateTokens(text: string): number {
  return Math.ceil(weigh(text));
}

function weigh(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(tokenLike)) {
    const isAscii = piece.charCodeAt(piece.length - 1) < 128;
    tokens += isAscii ? 1 : (tokensByUtf8Length[Buffer.byteLength(piece.replace(" ", ""))] ?? 3);
  }
  return Math.max(tokens, text.length / 4);
}

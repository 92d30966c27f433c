import type { Content, Line, Span } from "../documents/content.ts";
import { type FileLabels, fileNameOf } from "../documents/incoming-file.ts";
import { clean } from "../in-page/dom/box.ts";
import { type Draft, type DraftBlock, type DraftPhrase, mark } from "../in-page/draft.ts";

const maxTitleLength = 200;
const maxUrlLength = 4096;
/** More than an observation can hold. */
const maxLines = 40_000;

export interface ItemChoice {
  items?: number;
  /** The read is a task's, which must not miss what is new. */
  toNewest?: boolean;
}

/** Writes a document as the in-page reader writes a web page. */
export function draftDocument(content: Content, labels: FileLabels, choice: ItemChoice): Draft {
  const { url } = labels;
  const urls = new Map<string, number>();
  const targetOf = (href: string | undefined) => {
    const link = href && href.length <= maxUrlLength ? URL.parse(href, url) : undefined;
    if (!link || !/^https?:$/.test(link.protocol)) return undefined;
    if (!urls.has(link.href)) urls.set(link.href, urls.size);
    return urls.get(link.href);
  };
  const lines = chooseLines(content, choice);
  const blocks = lines.slice(0, maxLines).map((line) => blockOf(line, targetOf));
  const hasItems = lines.some(({ item }) => item);
  const listEnd = lines.length < content.lines.length ? "count" : "complete";
  const title = content.title || fileNameOf(labels) || new URL(url).host;
  return {
    url,
    title: tidy(title.slice(0, maxTitleLength)),
    blocks,
    targets: [...urls.keys()].map((link) => ({ url: link })),
    documentId: 0,
    nodes: [...urls.keys()].map((url) => ({ id: 0, identity: url, key: url })),
    listEnd: hasItems ? listEnd : undefined,
    paging: {},
    growsAtEnd: false,
    template: [],
    isShell: false,
    cuts: lines.length > maxLines ? ["end"] : [],
    outline: {
      shapes: content.shapes,
      itemShapes: hasItems ? [`${content.shapes[0]} item`] : [],
      heading: "",
      controls: 0,
      asksForSecret: false,
      hasRobotCheck: false,
      periphery: "",
      content: "",
    },
  };
}

/** Past the count, dates say which items are the newest. Without them any might be, so a task gets all. */
function chooseLines({ lines }: Content, { items: count, toNewest }: ItemChoice): Line[] {
  const items = lines.filter(({ item }) => item);
  if (!count || items.length <= count) return lines;
  const times = new Map(items.map((line) => [line, Date.parse(line.item?.date ?? "")]));
  const isDated = ![...times.values()].some(Number.isNaN);
  if (!isDated && toNewest) return lines;
  const byDate = (a: Line, b: Line) => (times.get(b) ?? 0) - (times.get(a) ?? 0);
  const kept = new Set((isDated ? items.toSorted(byDate) : items).slice(0, count));
  if (!toNewest) return lines.filter((line) => !line.item || kept.has(line));
  // Newest first, because what lies past a read is judged by its last items.
  return [...lines.filter(({ item }) => !item), ...freshEndOf(items, kept).sort(byDate)];
}

/** A feed grows at one end, and an item may arrive there with an old date. So all from that end to the newest are kept. */
function freshEndOf(items: Line[], newest: Set<Line>): Line[] {
  const top = items.slice(0, items.findLastIndex((line) => newest.has(line)) + 1);
  const bottom = items.slice(items.findIndex((line) => newest.has(line)));
  return top.length <= bottom.length ? top : bottom;
}

function blockOf(
  { parts, rowId, item }: Line,
  targetOf: (href: string | undefined) => number | undefined,
): DraftBlock {
  const permalink = targetOf(item?.href);
  const write = ({ text, href }: Span) => {
    const target = text.trim() ? targetOf(href) : undefined;
    const words = printable(text);
    if (target === undefined || target === permalink) return words;
    return words.trimEnd() + mark(target) + words.slice(words.trimEnd().length);
  };
  const marked = parts.map((part) => squeeze(part.map(write).join("")));
  if (!item) return { text: marked.join(" | "), rowId };
  const plain = parts.map((part) => tidy(part.map(({ text }) => text).join("")));
  const phrases = plain.filter(Boolean).map((text): DraftPhrase => {
    return text === item.date ? { text, kind: "time", datetime: text } : { text, kind: "words" };
  });
  return {
    text: marked.join("|"),
    rowId,
    item: { permalink, text: plain.join(" | "), phrases, advertisement: false },
  };
}

/** Without the control characters of which marks are made. */
const printable = (text: string) => clean(text).replace(/[\n\t]/g, " ");
/** A gap of two spaces stays, since it parts the columns of a PDF's table. */
const squeeze = (text: string) => text.replace(/\s{3,}/g, "  ").trim();
const tidy = (text: string) => squeeze(printable(text));

import { withoutRefs } from "#observation/refs";
import type { Observation } from "#proto/errand/browser/v1/observation";
import { fingerprint } from "../memory.ts";

const maxWords = 300;
const maxItems = 100;

/** What a page is judged by: its outline, and a little of what it says and links. */
export interface Portrait {
  title: string;
  heading: string;
  shapes: string[];
  itemShapes: string[];
  controls: number;
  asksForSecret: boolean;
  hasRobotCheck?: boolean;
  /** The first distinct words of its content. */
  words: string[];
  /** The letters and digits of its content. */
  size: number;
  /** For each item, a short hash of its link or else of its text. */
  items: string[];
  /** The pattern of each item's link, or for a page without items, of each link in its content. */
  linkPatterns: string[];
  /** The patterns of the links in its banners, menus and footers. */
  frame: string[];
}

export function portraitOf(observation: Observation): Portrait {
  const { url, title, blocks, links, outline } = observation;
  const items = blocks.flatMap(({ item }) => item ?? []).slice(0, maxItems);
  const content = contentOf(observation);
  const linksOf = (peripheral: boolean) =>
    blocks
      .filter((block) => block.peripheral === peripheral)
      .flatMap(({ text }) =>
        [...text.matchAll(/\[(\d+)\]/g)].flatMap(([, ref]) => links[Number(ref)] ?? []),
      )
      .slice(0, maxItems);
  const ownLinks = items.length > 0 ? items.flatMap((item) => item.url || []) : linksOf(false);
  return {
    title: withoutRefs(title),
    heading: outline?.heading ?? "",
    shapes: outline?.shapes ?? [],
    itemShapes: outline?.itemShapes ?? [],
    controls: outline?.controls ?? 0,
    asksForSecret: outline?.asksForSecret ?? false,
    hasRobotCheck: outline?.hasRobotCheck,
    words: wordsOf(content.slice(0, 20_000)).slice(0, maxWords),
    size: content.replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, "").length,
    items: items.map((item) => fingerprint(item.url || item.text).slice(0, 8)),
    linkPatterns: ownLinks.map((link) => patternOf(link, url)),
    frame: [...new Set(linksOf(true).map((link) => patternOf(link, url)))],
  };
}

/** What a page says, without its banners, menus and footers. */
export function contentOf({ blocks }: Observation): string {
  return blocks
    .filter(({ peripheral }) => !peripheral)
    .map(({ text }) => withoutRefs(text).replace(/^ *(#+|-) (\[-\] )?/, ""))
    .join("\n");
}

/** Distinct, and without figures. Scripts that put no space between words give a character each. */
export function wordsOf(text: string): string[] {
  return [
    ...new Set(text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|\p{L}[\p{L}\p{M}]*/gu)),
  ];
}

/**
 * What the links of one list have in common: "/t/12/a-title" gives "/t/#/*". A path of one plain word
 * keeps it, since "/privacy" and "/help" are what a wall links.
 */
function patternOf(link: string, pageUrl: string): string {
  const url = URL.parse(link);
  if (!url || url.host !== URL.parse(pageUrl)?.host) return "elsewhere";
  const segments = url.pathname.split("/").filter(Boolean);
  const path = segments.map((segment, index) => {
    if (/\d/.test(segment) && !/\.\w+$/.test(segment)) return "#";
    const isSlug = /[-_].*[-_]|\d/.test(segment);
    const isName = index === 0 && segments.length > 2;
    return isSlug || isName || (index > 0 && index === segments.length - 1) ? "*" : segment;
  });
  return `/${path.join("/")}${url.search && "?"}`;
}

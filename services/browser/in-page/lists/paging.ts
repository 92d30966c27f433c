// Finds how a list goes on: by links to its other pages, or only behind a button.
import { type Box, closest, findAll, linksIn, textOf } from "../dom/box.ts";
import { controlRole, controlState, nameOf } from "../dom/controls.ts";
import type { Paging } from "../draft.ts";
import { isOnThisPage, isOnThisSite } from "./addresses.ts";
import { columnOf, offsetOf } from "./place.ts";
import { best } from "./statistics.ts";

const nextLabel =
  /^[^\p{L}\d<«‹←]*(next|older|weiter|nächste|vorwärts|ältere|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|volgende|nästa|neste|næste|następn|dalej|další|sonraki|seuraava|след|далее|впер[её]д|далі|次|下一?[页頁]|다음)\p{L}*( \p{L}+){0,2}[^\p{L}\d]*$|^\s*[›>→❯▶»]\s*$/iu;
const previousLabel =
  /^[^\p{L}\d>»›→]*(prev(ious)?|zurück|précédente?|anterior|vorige|пред|前|上一?[页頁]|이전)|^\s*[‹<←❮◀]\s*$/iu;
const moreLabel =
  /^\W*(more\W*$|(load|show|see|view) (\d+ )?(more|older|earlier)|mehr (laden|anzeigen)|weitere|(voir|afficher|charger) plus|(ver|cargar|mostrar|carregar) m[aá]i?s|(mostra|carica) altr|meer (laden|tonen)|(показать|загрузить) (ещ[её]|больше)|もっと|さらに|加载更多|查看更多|더 ?보기)/iu;
const pageParameter = /(^|[\W_])(page\w*|pg|p|offset|start|skip|from|seite|pagina)[\W_]*$/i;

/** A pager follows its list within so many characters. */
export const pagerDistance = 150;

/** Everything that can be clicked outside the items. */
function clickablesAround(root: Box, items: Box[]): Box[] {
  const isItem = new Set(items);
  return findAll(root, (box) => isItem.has(box) || !!box.url || !!controlRole(box)).filter(
    (box) => !isItem.has(box),
  );
}

function leadsElsewhereOnSite({ url }: Box): boolean {
  return !!url && isOnThisSite(url) && !isOnThisPage(url);
}

/** Links that are plainly a pager's, whichever list it belongs to. */
export function linksToOtherPages(root: Box): Box[] {
  return linksIn(root).filter((box) => {
    if (box.size > 20 || !leadsElsewhereOnSite(box)) return false;
    const label = textOf(box);
    const isPagers =
      isPageNumber(label, box.url ?? "") ||
      nextLabel.test(label) ||
      box.element.matches("[rel~=next]");
    return isPagers && isSameList(box.url ?? "");
  });
}

export function findPaging(root: Box, items: Box[]): Paging {
  const links = clickablesAround(root, items).filter(leadsElsewhereOnSite);
  // Some sites give their further pages an address that has nothing in common with the first's.
  const underList = new Set(justAfter(items, links));
  const mayBePager = (box: Box) => underList.has(box) || isSameList(box.url ?? "");
  const pager = numberedPages(links, mayBePager);
  const related = links.filter((box) => mayBePager(box) || pager?.holds(box.url ?? ""));
  const find = (step: 1 | -1, rel: string, label: RegExp) => {
    // Blogs call their newer posts "next" or "previous" as they please, but the address tells.
    const leadsOn = (url: string) =>
      ((positionOf(url) ?? 0) - (positionOf(location.href) ?? 0)) * step >= 0;
    const onward = related.filter(({ url = "" }) => leadsOn(url));
    const declared = document.querySelector<HTMLLinkElement>(`link[rel~=${rel}]`)?.href;
    return (
      pager?.urlOf(step) ??
      onward.find(({ element }) => element.matches(`[rel~=${rel}]`))?.url ??
      (declared && isSameList(declared) && leadsOn(declared) ? declared : undefined) ??
      // A single arrow goes one page on, and a double one beside it goes to the end.
      best(onward.filter(says(label)), ({ url = "" }) => -step * (positionOf(url) ?? step * 1e9))
        ?.url ??
      nearestByAddress(links, step)
    );
  };
  const sameList = links.filter(({ url = "" }) => isSameList(url));
  const more = sameList.find((box) => underList.has(box) && says(moreLabel)(box))?.url;
  return {
    next: find(1, "next", nextLabel) ?? more ?? cursorLink(sameList, items),
    previous: find(-1, "prev", previousLabel),
    last: pager?.last,
  };
}

/** Those of `links` that follow the last item within a line or two of text. */
function justAfter(items: Box[], links: Box[]): Box[] {
  const last = items.at(-1);
  if (!last) return [];
  const end = offsetOf(last) + last.size;
  const later = links.filter(
    ({ element }) =>
      last.element.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  return later.slice(0, 20).filter((box) => offsetOf(box) < end + pagerDistance);
}

/** NaN for a label that is more than a number and its punctuation. */
function numberIn(label: string): number {
  return Number(/^\W*(\d{1,5})\W*$/.exec(label)?.[1]);
}

/** A page's address holds its number, the one before, or an offset. A calendar's day holds a date. */
function isPageNumber(label: string, url: string): boolean {
  const page = numberIn(label);
  if (!(page > 0)) return false;
  const numbers = (url.slice(location.origin.length).match(/\d+/g) ?? []).map(Number);
  const isOffset = (number: number) => number % (page - 1) < 2 && number / (page - 1) <= 501;
  return (
    page === 1 || numbers.some((number) => number === page || (number > 0 && isOffset(number)))
  );
}

/** Tests a box's words, and what the page calls it if it is an icon. */
function says(pattern: RegExp): (box: Box) => boolean {
  return (box) => [textOf(box), nameOf(box)].some((text) => text.length < 40 && pattern.test(text));
}

/** The words and numbers in an address's path, query and route. */
function wordsOf(address: string): string[] {
  const { pathname, search, hash } = new URL(address);
  return (pathname + search + (/^#[/!]/.test(hash) ? hash : "")).match(/\p{L}+|\d+/gu) ?? [];
}

/** Whether an address differs from this page's as another page of it would: in its query or its numbers. */
function isSameList(address: string): boolean {
  const url = new URL(address);
  if (url.origin !== location.origin) return false;
  const withoutEnding = (path: string) => path.replace(/\.\w{3,5}$|\/index\b/g, "");
  const stem = (path: string) =>
    withoutEnding(path).replace(/[\W_]*(\b\p{L}{1,8}[\W_]?)?\d+\W*$|\/+$/u, "");
  const [there, here] = [url.pathname, location.pathname];
  const withoutNumbers = (path: string) => path.replace(/\d+/g, "");
  if (there === here) return true;
  const bare = withoutEnding(here).replace(/\/+$/, "");
  return (
    withoutNumbers(there) === withoutNumbers(here) ||
    [bare, stem(here)].includes(stem(there)) ||
    (there.startsWith(bare) &&
      /^\W*(\p{L}{1,8}\W?)?\d+\W*(\.\w+)?$/u.test(there.slice(bare.length)))
  );
}

/** A row of page numbers, in which the one that is no link, or is marked, is this page's. */
function numberedPages(links: Box[], mayBePager: (link: Box) => boolean) {
  const numberOf = (box: Box) => numberIn(textOf(box));
  const numbered = links.filter((box) => box.size < 10 && isPageNumber(textOf(box), box.url ?? ""));
  for (const link of numbered.filter(mayBePager)) {
    const row = closest(link.parent, ({ size }) => size > link.size);
    if (!row || row.size > 250) continue;
    const inRow = numbered.filter((box) => closest(box, (outer) => outer === row));
    const urls = new Map(inRow.map((box) => [numberOf(box), box.url ?? ""]));
    const [marked] = findAll(row, ({ element }) =>
      element.matches("[aria-current]:not([aria-current=false])"),
    );
    const shown = (textOf(row, (box) => inRow.includes(box)).match(/\d+/g) ?? []).map(Number);
    const current =
      (marked && numberOf(marked)) ||
      shown.find((one) => !urls.has(one) && (urls.has(one + 1) || urls.has(one - 1)));
    if (!current || !(urls.has(current + 1) || urls.has(current - 1))) continue;
    const highest = Math.max(...urls.keys());
    return {
      urlOf: (step: number) => urls.get(current + step),
      holds: (url: string) => [...urls.values()].includes(url),
      last: { url: urls.get(highest) ?? "", pagesAhead: highest - current },
    };
  }
  return undefined;
}

/** The page number or offset in an address. An address without one is the first page's. */
function positionOf(address: string): number | undefined {
  const { pathname, search, hash } = new URL(address);
  const path = pathname + search + hash;
  const found = [...path.matchAll(/\d+/g)].findLast(({ index }) =>
    pageParameter.test(path.slice(0, index)),
  );
  return found && Number(found[0]);
}

/** The link that is this address with the nearest other page number, which needs no label. */
function nearestByAddress(links: Box[], step: 1 | -1): string | undefined {
  const here = positionOf(location.href);
  const own = new Set(wordsOf(location.href));
  const others = links.flatMap(({ url = "" }) => {
    const position = positionOf(url);
    // The page's number and its name are all that may be new. More would be a filter or another order.
    const added = wordsOf(url).filter((word) => !own.has(word));
    if (position === undefined || added.length > 2 || !isSameList(url)) return [];
    const distance = (position - (here ?? 1)) * step;
    const isPlausible = !/[?&]p=/.test(url) || distance === 1;
    return distance > 0 && isPlausible ? [{ url, distance }] : [];
  });
  return best(others, ({ distance }) => -distance)?.url;
}

/** The last link just below the list that only adds a cursor to this address. */
function cursorLink(sameList: Box[], items: Box[]): string | undefined {
  const cursor = /[?&](after|before|cursor|max_?id|until|next\w*|continu\w+|page_?token)=/i;
  return sameList.findLast(
    (box) => cursor.test(box.url ?? "") && !says(previousLabel)(box) && isJustBelow(box, items),
  )?.url;
}

function isJustBelow({ element }: Box, items: Box[]): boolean {
  const end = items.at(-1)?.element.getBoundingClientRect().bottom ?? 0;
  const { left, right } = columnOf(items);
  const own = element.getBoundingClientRect();
  return own.top >= end - 2 && own.top < end + 150 && own.right > left && own.left < right;
}

/** Whether the list goes on behind a control: "Load more", or a pager that a script works. */
export function hasMoreButton(root: Box, items: Box[]): boolean {
  const buttons = clickablesAround(root, items).filter(
    ({ url, element }) =>
      (!url || isOnThisPage(url)) &&
      !controlState(element).includes("disabled") &&
      !element.closest(".disabled, [aria-haspopup], [aria-expanded]"),
  );
  const below = buttons.filter((box) => isJustBelow(box, items));
  if (below.some((box) => says(moreLabel)(box) || says(nextLabel)(box) || textOf(box) === "2"))
    return true;
  if (buttons.some(says(/^(show |go to )?next page$|^older$/i))) return true;
  // In any language, a lone button under the middle of a long list asks for more of it.
  const [lone] = below;
  if (!lone || below.length > 1 || items.length < 5 || lone.size === 0 || lone.url) return false;
  const { left, right } = columnOf(items);
  const own = lone.element.getBoundingClientRect();
  const isCentred = Math.abs(own.left + own.right - left - right) < 40;
  const isNextSibling = lone.element.previousElementSibling?.contains(
    items.at(-1)?.element ?? null,
  );
  return (
    controlRole(lone) === "button" &&
    !lone.element.closest("form") &&
    (isCentred || !!isNextSibling)
  );
}

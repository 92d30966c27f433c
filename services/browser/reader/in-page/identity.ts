import { withoutCounters, withoutRelativeTimes } from "#observation/steady-text";
import { type Box, findAll, has, headingLevel, textOf } from "./box.ts";
import { controlRole } from "./controls.ts";

const profilePath = /\/(@|(u|users?|profiles?|authors?|people|members?)(\/|\?\w+=))[^/]+\/?$/;
const postPath = /\b(status|post|item|thread|topic|comment|story|article|issue|id|p|t)(e?s)?\W.*\d/;
const tracking = /^(utm_.*|fbclid|gclid|ref|ref_src|sid|trk|tracking_?id)$/i;

export function linksIn(box: Box): Box[] {
  return findAll(box, ({ url }) => !!url);
}

/**
 * The link that leads to an item itself. An author's or a tag's link must never pass for it, or all
 * their later items would count as seen. `uses` counts the items of its list that link to a URL.
 */
export function permalinkOf(item: Box, uses: (url: string) => number): string | undefined {
  const headed = new Set(findAll(item, (box) => headingLevel(box) > 0).flatMap(linksIn));
  const timed = new Set(findAll(item, isTime).flatMap(linksIn));
  const links = linksIn(item).flatMap((box) => {
    const { url = "", element } = box;
    const rel = element.getAttribute("rel") ?? "";
    if (!url.startsWith("http") || profilePath.test(url) || /\b(author|tag)\b/.test(rel)) return [];
    // A post may be there twice, but a time that many share leads to an archive or to nowhere.
    if (uses(url) > 2 || url.endsWith("#")) return [];
    const label = textOf(box);
    const isAge = () => label !== "" && withoutRelativeTimes(label) === "";
    const dated = timed.has(box) || has(box, isTime) || rel.includes("bookmark") || isAge();
    if (!dated && (uses(url) > 1 || isOnThisPage(url) || /(^|\s)[@#]\p{L}/u.test(label))) return [];
    const isHeading = headed.has(box) || has(box, (inner) => headingLevel(inner) > 0);
    return [{ url, label, dated, isHeading, path: url.replace(/^\w+:\/\/[^/]*/, "") }];
  });
  if (links.length === 0 || links[0]?.dated) return links[0]?.url;
  const steady = steadyText(item);
  const leads = (label: string) => label !== "" && steady.startsWith(withoutCounters(label));
  // A thread's title outranks the time after it, which often leads to its latest reply.
  const best =
    links.find(
      ({ dated, label, isHeading, path }) =>
        dated || ((isHeading || leads(label)) && isPhrase(label) && /[\d-]/.test(path)),
    ) ??
    links.find(({ path, label }) => postPath.test(path) && !isInProse(label, steady)) ??
    links.find(({ label }) => /^(permalink|read more|continue reading)\W*$/i.test(label)) ??
    links.find(({ label, isHeading }) => isHeading && isPhrase(label)) ??
    links.find(({ label }) => label.length >= steady.length / 2 && label !== "") ??
    links.find(({ label }) => leads(label) && label.split(" ").length > 3);
  return best?.url;
}

function isPhrase(label: string): boolean {
  return label.split(" ").length > 2 || /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]{8}/u.test(label);
}

/** A link in the middle of a sentence is something that the text mentions. */
function isInProse(label: string, text: string): boolean {
  const at = label ? text.indexOf(label) : -1;
  return at > 40 && /^[ ,]+\p{Ll}+ \p{Ll}/u.test(text.slice(at + label.length));
}

export function isTime({ tag, element }: Box): boolean {
  return tag === "time" || element.hasAttribute("datetime");
}

export function isOnThisPage(url: string): boolean {
  return url.split("#")[0] === location.href.split("#")[0] && !/#[/!]/.test(url);
}

/** A name for an item that outlasts changes to its counters, age and position. */
export function identityOf(item: Box, permalink: string | undefined): string {
  if (permalink) {
    const url = new URL(permalink);
    for (const name of [...url.searchParams.keys()])
      if (tracking.test(name)) url.searchParams.delete(name);
    return url.href;
  }
  const posted = findAll(item, isTime)[0]?.element.getAttribute("datetime")?.slice(0, 10) ?? "";
  return `${location.origin} ${posted} ${steadyText(item)}`;
}

export function steadyText(item: Box): string {
  return withoutCounters(textOf(item, (box) => isTime(box) || !!controlRole(box)));
}

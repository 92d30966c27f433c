import { present } from "#api/present";
import type { Item } from "./find-items.ts";
import { linksIn, steadyText } from "./identity.ts";

/**
 * Gives items that share an identity one each, unless one only repeats the other. Two notices may
 * lead to the same post, and a log may say the same thing twice. `known` are identities given before.
 */
export function tellTwinsApart(items: Item[], known: ReadonlyMap<string, unknown>): Item[] {
  // A permalink holds no space.
  const split = new Set([...known.keys()].flatMap((id) => /^(\S+) /.exec(id)?.[1] ?? []));
  const byId = new Map<string, Item[]>();
  for (const item of items) byId.set(item.id, [...(byId.get(item.id) ?? []), item]);
  return items.map((item) => {
    const twins = present(byId.get(item.id));
    const place = twins.indexOf(item);
    if (!item.permalink) return place === 0 ? item : { ...item, id: `${item.id} ${place}` };
    if (twins.length === 1 && !split.has(item.id)) return item;
    const id = `${item.id} ${steadyText(item.box)}`;
    const differs = (twin: Item) => twin !== item && !holds(twin, item) && !holds(item, twin);
    return known.has(id) || twins.some(differs) ? { ...item, id } : item;
  });
}

/** Whether `whole` has all the words and links of `part`. */
function holds(whole: Item, part: Item): boolean {
  const urls = new Set(linksIn(whole.box).map(({ url }) => url));
  return (
    steadyText(whole.box).includes(steadyText(part.box)) &&
    linksIn(part.box).every(({ url }) => urls.has(url))
  );
}

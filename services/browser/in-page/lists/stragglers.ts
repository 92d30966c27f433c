// A list's last page may hold too few items to repeat. In a list that grows at its end, those are the news.
import { type Box, boxesIn } from "../dom/box.ts";
import { likeness } from "./likeness.ts";
import { isFurniture, sideOf } from "./place.ts";
import { mayBeMember } from "./repeats.ts";
import { type Shape, shapeOf } from "./shape.ts";
import { best } from "./statistics.ts";

/** With fewer features, a line such as "No more results" is built like an item too. */
const leastFeatures = 3;
const leastLikeness = 0.8;

/** The box that is most like the items of the list's earlier pages, with its like siblings. */
export function findStragglers(root: Box, known: Shape): Box[] {
  if (known.size < leastFeatures) return [];
  const likenessOf = (box: Box) => likeness(known, shapeOf(box));
  const search = (box: Box): Box[] => {
    if (box.size === 0 || isFurniture(box)) return [];
    const fits = mayBeMember(box) && !sideOf(box) && likenessOf(box) >= leastLikeness;
    return [...(fits ? [box] : []), ...boxesIn(box).flatMap(search)];
  };
  const alike = search(root);
  const likest = best(alike, likenessOf);
  return alike.filter(({ parent }) => parent === likest?.parent);
}

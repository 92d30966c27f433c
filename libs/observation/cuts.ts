import { Cut } from "#proto/errand/browser/v1/observation";

const missingParts = new Map([
  [Cut.END, "its end"],
  [Cut.ELEMENTS, "the later rows or entries of a very long table or list"],
  [Cut.TEXT, "the rest of a very long text"],
  [Cut.OPTIONS, "the later options of a very long drop-down list"],
  [Cut.FRAMES, "some of its frames"],
]);

/** What a read left out of a page that is too large, for the model and the owner alike. */
export function describeCuts(cuts: Cut[] = []): string {
  // A read that an earlier version stored names no part, and lacks its end.
  const parts = (cuts.length > 0 ? cuts : [Cut.END]).map((cut) => missingParts.get(cut));
  return `The page is too large to read whole. Not read: ${parts.join("; ")}.`;
}

export interface Difference {
  /** What both texts begin with. */
  start: string;
  removed: string;
  added: string;
  /** What both texts end with. */
  end: string;
}

/** Two texts as one, in which a single stretch of whole words covers all that differs. */
export function findDifference(before: string, after: string): Difference {
  const old = wordsOf(before);
  const next = wordsOf(after);
  const shorter = Math.min(old.length, next.length);
  let first = 0;
  while (first < shorter && old[first] === next[first]) first++;
  let last = 0;
  while (first + last < shorter && old.at(-1 - last) === next.at(-1 - last)) last++;
  return {
    start: old.slice(0, first).join(""),
    removed: old.slice(first, old.length - last).join(""),
    added: next.slice(first, next.length - last).join(""),
    end: old.slice(old.length - last).join(""),
  };
}

/** The spaces between words are kept, so that the parts join up to the text again. */
const wordsOf = (text: string) => text.match(/\s+|\S+/g) ?? [];

import { refusal } from "#api/refusal";
import { isLoneCharacter, joinWords, visibleText, wordsOf } from "./words.ts";

/** Words that must stand together in this order. Most terms are one word. */
export type Term = string[];

/** Text in quotation marks is one term. So is "e-mail" or "東京都", which has no space in it. */
const typedTerms = /["“„「『]([^"“”」』]*)["“”」』]|[^\s"“”,、，。]+/g;

/** The terms of a search, all of which must be found. */
export function parseSearch(search: string): Term[] {
  const terms = [...search.matchAll(typedTerms)]
    .map(([typed]) => wordsOf(typed))
    .filter((words) => words.length > 0);
  if (terms.length === 0) throw refusal("INVALID_REQUEST", "The search has no word in it.");
  return terms;
}

/** What the stored words of a text contain, if the text has the term. */
export function phraseOf(term: Term): string {
  const phrase = joinWords(term);
  return isLoneCharacter(term.at(-1) ?? "") ? phrase.trimEnd() : phrase;
}

/** A tsquery for the entries that have these words and those of the terms, in any order. */
export function toTsquery(terms: Term[], exactWords: string[]): string {
  const quote = (word: string) => `'${word.replace(/['\\]/g, "\\$&")}'`;
  const lexemes = terms.flatMap((term) =>
    term.flatMap((word, index) => {
      if (!isLoneCharacter(word)) return quote(word);
      // A match by prefix is slow, and adds nothing where the pair before has the character.
      return term[index - 1]?.endsWith(word) ? [] : `${quote(word)}:*`;
    }),
  );
  return [...new Set([...exactWords.map(quote), ...lexemes])].join(" & ");
}

const maxExcerptLines = 4;
/** A line has no limit of its own. */
const maxExcerptLength = 20_000;

/** The lines of some Markdown that have most of the terms, in their own order. Empty if none has any. */
export function excerptOf(markdown: string, terms: Term[]): string {
  const phrases = terms.map(phraseOf);
  return markdown
    .split("\n")
    .map((line, index) => {
      const words = joinWords(wordsOf(visibleText(line)));
      return { line, index, found: phrases.filter((phrase) => words.includes(phrase)).length };
    })
    .filter(({ found }) => found > 0)
    .sort((a, b) => b.found - a.found)
    .slice(0, maxExcerptLines)
    .sort((a, b) => a.index - b.index)
    .map(({ line }) => line.trim())
    .join("\n\n")
    .slice(0, maxExcerptLength)
    .toWellFormed();
}

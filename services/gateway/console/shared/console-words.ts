import { isReason } from "#api/refusal";
import { inOwnersWords } from "#wording/in-owners-words";
import { scopeInSentence, scopeLabels } from "./scope-labels.ts";

type Rewording = [written: RegExp, meant: string | ((...found: string[]) => string)];

const scope = `(${[...scopeLabels.keys()].join("|").replaceAll(".", "\\.")})`;
const lowerCase = (code = "") => code.toLowerCase().replaceAll("_", " ");

/** Sentences that tell the model what to call next, or speak of its refs. */
const forTheModel: Rewording[] = [
  [/ (Read (it|its page|the page) again|Answer from what you have|Give it again)\.$/gm, ""],
  [/ Call again with site: true, for this conversation's\./g, ""],
  [/; do not repeat it\./g, "."],
  [/, so do not load it again\./g, "."],
  [/The owner denied it/g, "You denied it"],
  [/This run has seen no link with the ref \d+\./g, "The model chose a link that it had not seen."],
  [/The page last read has no ref \d+\./g, "The model chose something that is not on the page."],
  [/No link has the ref \d+ now\./g, "The model chose a link that is not on the page."],
  [/ has the ref \d+\./g, " is the one that the model chose."],
  [/The ref \d+ is a control/g, "That is a control"],
];

/** Codes, ids and names from the API. */
const forPrograms: Rewording[] = [
  [/, after failing with [A-Z_]+( and [A-Z_]+)*\./g, "."],
  [/ \(([A-Z_]+)\)/g, (whole = "", code = "") => (isReason(code) ? "" : whole)],
  [/\b([A-Z_]{4,}): /g, (whole = "", code = "") => (isReason(code) ? "" : whole)],
  [/\((?:net::)?ERR_([A-Z_\d]+)\)/g, (_, code) => `(${lowerCase(code)})`],
  [/No PAGE_UNEXPECTED failure .* has this id\./g, "That page is no longer remembered."],
  [/(?<=^| )[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "(unnamed)"],
  [
    new RegExp(`(?<= )(?:the scope )?${scope}(?=[ ,]|\\.( |$))`, "g"),
    (_, name = "") => `permission to ${scopeInSentence(name)}`,
  ],
  [/^[A-Z]\w+[A-Z]\w+ needs (a token with|an owner's token)/g, "This needs $1"],
  [/Try again in \d+ s\./g, "Try again in a minute."],
  [/The lease has ended\./g, "The browser had to let go of the site."],
  [/As many sites are in use as ERRAND_MAX_LEASES allows\./g, "Too many sites are in use."],
  [/This idempotency key was used with a different request, .*/g, "Nothing was done. Try again."],
];

/** A page's or a provider's own words stand in quotation marks, and are evidence. */
const quoted = /("(?:[^"\\\n]|\\.)*")/;

function reword(text: string): string {
  return [...forTheModel, ...forPrograms].reduce(
    // `replace` has one overload for a text and one for a function, and none for either.
    (now, [written, meant]) => now.replace(written, meant as string),
    text,
  );
}

/**
 * A message as the console shows it. Services word one message for programs, the model and the
 * command line alike, and the inbox holds those of earlier versions, so they are reworded here.
 */
export function inConsoleWords(message: string): string {
  return inOwnersWords(message)
    .split(quoted)
    .map((part, index) => (index % 2 === 0 ? reword(part) : part))
    .join("");
}

/** Errand's own lines on a follow, and those in older answers, give a reason code. The rest is the model's, and stays whole. */
export function withoutReasonCode(line: string): string {
  return line.replace(
    /^((?:Did not follow|Missing from this briefing:|A page that the model asked for) .*?) \([A-Z_]+\)\./gm,
    "$1.",
  );
}

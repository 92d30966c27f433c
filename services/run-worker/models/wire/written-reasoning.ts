// A local server with no parser for its model leaves the model's reasoning in the text, between
// markers. It comes first, or stands as a block of its own. Any other marker is only mentioned, and stays.

/** Each family's opening marker, with the one that ends its reasoning. */
const markers = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<reasoning>", "</reasoning>"],
  ["<seed:think>", "</seed:think>"],
  ["<mm:think>", "</mm:think>"],
  ["<THINK>", "</THINK>"],
  ["<|channel>thought", "<channel|>"],
  ["[THINK]", "[/THINK]"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["◁think▷", "◁/think▷"],
] as const;

/** "<think>…</think> tags hold reasoning" opens with the markers and is about them. */
const placeholder = /^ ?(and|\/|…|\.{3}) ?$/;

/** So is "<think> tags hold reasoning", where the marker is the subject of a sentence. */
const restOfSentence = /^ (tags?|blocks?|tokens?|opens|marks|starts|is (a|the|how|what)) /;

/** These words and signs could also begin reasoning, so they show a mention only where none ends. */
const looseRestOfSentence =
  /^(?: (?:and|or|vs\.?|versus|is|was|has|leaks|appears|shows|wraps|holds|means) |[,:;]|-\p{L}| ?(?:タグ|标签|태그))/u;

/** After "<think>an example</think>", where the pair is the subject of a sentence. */
const restAfterPair = /^ (?:tags?|blocks?|is|are|was) /;

/**
 * Some chat templates write the opening marker themselves, so only its end is in the text. That end
 * starts a line or directly follows a word or sentence. A mention stands between spaces or quotes,
 * or its sentence goes on.
 */
const endAlone =
  /(?<=^|\n|[\p{L}\p{N}]|[.!?。]["')]?|[.!?] (?=<\/think>\n))<\/think>(?! \p{Ll}|[.,;?)\]、。，])/gu;

/** Chinese and Japanese put no spaces around a mention, and end their reasoning with a full stop. */
const unspacedLetter = /(?=\p{L})[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]$/u;

/** Each is judged against all the text before it, and no reasoning ends after so many mentions. */
const maxMentions = 10;

/** Reasoning after other words starts a line, and ends the text or a line. An example follows a colon, or its sentence goes on. */
const laterBlock =
  /(?<![:\s])\s*\n<(think|thinking)>(?:(?!<\/\1>)[\s\S])*<\/\1>(?=\s*$|\n+[^\n\p{Ll}])/gu;

/** The text less its reasoning. Reasoning that never ends is all of the text. */
export function withoutWrittenReasoning(text: string): string {
  return withoutOpeningReasoning(text).replace(laterBlock, (block, _, at: number, whole: string) =>
    isInCode(whole.slice(0, at)) ? block : "",
  );
}

function withoutOpeningReasoning(text: string): string {
  const rest = afterMarkedReasoning(text);
  if (rest !== text) return rest;
  for (const { index, 0: marker } of [...text.matchAll(endAlone)].slice(0, maxMentions)) {
    const [before, after] = [text.slice(0, index), text.slice(index + marker.length)];
    if (hasOpening(before, after)) return text;
    if (!isMention(before, after)) return after.trimStart();
  }
  return text;
}

/** Reasoning about a page may name the opening marker. Its end then stands on a line of its own. */
function hasOpening(before: string, after: string): boolean {
  const standsAlone = before.endsWith("\n") && after.startsWith("\n\n");
  return (standsAlone ? /<think>(?! \p{Ll}|[`"',.])/u : /<think>/).test(before);
}

/** Whether the marker between these texts is in code, a quotation or a link's label, or in mid-sentence. */
function isMention(before: string, after: string): boolean {
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const [restOfLine = ""] = after.split("\n", 1);
  const quotes = line.match(/["“”]/g)?.length ?? 0;
  return (
    isInCode(before) ||
    line.startsWith(">") ||
    (quotes % 2 === 1 && /["”]/.test(restOfLine)) ||
    (line.lastIndexOf("[") > line.lastIndexOf("]") && restOfLine.includes("](")) ||
    unspacedLetter.test(line.slice(-2)) ||
    (/\p{L}\n$/u.test(before.slice(-3)) && /^\n\p{Ll}+ /u.test(after))
  );
}

function afterMarkedReasoning(text: string): string {
  const trimmed = text.trimStart();
  const pair = markers.find(([opening]) => trimmed.startsWith(opening));
  if (!pair) return text;
  const [opening, closing] = pair;
  const rest = trimmed.slice(opening.length);
  if (restOfSentence.test(rest)) return text;
  const end = endOfReasoning(trimmed, closing);
  if (end < 0) return looseRestOfSentence.test(rest) ? text : "";
  const [inside, after] = [trimmed.slice(opening.length, end), trimmed.slice(end + closing.length)];
  if (placeholder.test(inside) || (!inside.includes("\n") && restAfterPair.test(after)))
    return text;
  return afterMarkedReasoning(after.trimStart());
}

/** Reasoning about a page that quotes the closing marker quotes it too, and goes on. */
function endOfReasoning(text: string, closing: string): number {
  const first = text.indexOf(closing);
  for (let at = first; at >= 0; at = text.indexOf(closing, at + 1)) {
    const around = text.charAt(at - 1) + text.slice(at + closing.length, at + closing.length + 2);
    if (!/^( {2}\p{Ll}|``|"")/u.test(around)) return at;
  }
  return first;
}

/** Whether whatever follows this Markdown is inside a fenced block or a code span. */
export function isInCode(before: string): boolean {
  const fences = before.match(/^ {0,3}(```|~~~)/gm)?.length ?? 0;
  const ticksOnLine = before.slice(before.lastIndexOf("\n") + 1).match(/`+/g)?.length ?? 0;
  return fences % 2 === 1 || ticksOnLine % 2 === 1;
}

/** How gpt-oss begins, with its markers and without. */
const channelOpenings = [
  "<|channel|>analysis",
  "<|channel|>commentary",
  "<|channel|>final",
  "<|start|>assistant<|channel|>",
  "analysis",
];

/** Whether a text is so short that it may yet become an opening marker. */
export function mayOpenReasoning(text: string): boolean {
  const start = text.trimStart();
  const openings = [...markers.map(([opening]) => opening), ...channelOpenings];
  return openings.some((opening) => opening.startsWith(start));
}

/** Whether a text begins with reasoning that only its end marks. */
export function beginsUnmarked(text: string): boolean {
  return afterMarkedReasoning(text) === text && withoutOpeningReasoning(text) !== text;
}

// A local server with no parser for its model leaves the model's reasoning in the text, between
// markers. It comes first, or stands as a block of its own. Any other marker is only mentioned, and stays.

/** Each family's opening marker, with the one that ends its reasoning. */
const markers = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<reasoning>", "</reasoning>"],
  ["<seed:think>", "</seed:think>"],
  ["<|channel>thought", "<channel|>"],
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
] as const;

/** "<think>…</think> tags hold reasoning" opens with the markers and is about them. */
const placeholder = /^ ?(and|\/|…|\.{3}) ?$/;

/** So is "<think> tags hold reasoning", where the marker is the subject of a sentence. */
const restOfSentence = /^ (tags?|blocks?|tokens?|opens|marks|starts|is (a|the|how|what)) /;

/**
 * Some chat templates write the opening marker themselves, so only its end is in the text. That end
 * starts a line or directly follows a word or sentence. A mention stands between spaces or quotes,
 * or its sentence goes on.
 */
const endAlone = /(?<=^|\n|\p{L}|[.!?。]["')]?)<\/think>(?! \p{Ll}|[.,])/u;

/** Reasoning after other words starts a line, and ends the text or a line. An example follows a colon, or its sentence goes on. */
const laterBlock =
  /(?<![:\s])\s*\n<think>(?:(?!<\/think>)[\s\S])*<\/think>(?=\s*$|\n+[^\n\p{Ll}])/gu;

/** The text less its reasoning. Reasoning that never ends is all of the text. */
export function withoutWrittenReasoning(text: string): string {
  return withoutOpeningReasoning(text).replace(laterBlock, (block, at: number, whole: string) =>
    isInCode(whole.slice(0, at)) ? block : "",
  );
}

function withoutOpeningReasoning(text: string): string {
  const rest = afterMarkedReasoning(text);
  if (rest !== text) return rest;
  const end = endAlone.exec(text);
  const before = text.slice(0, end?.index);
  if (!end || before.includes("<think>") || isInCode(before)) return text;
  return text.slice(end.index + end[0].length).trimStart();
}

function afterMarkedReasoning(text: string): string {
  const trimmed = text.trimStart();
  const pair = markers.find(([opening]) => trimmed.startsWith(opening));
  if (!pair) return text;
  const [opening, closing] = pair;
  if (restOfSentence.test(trimmed.slice(opening.length))) return text;
  const end = endOfReasoning(trimmed, closing);
  if (end < 0) return "";
  if (placeholder.test(trimmed.slice(opening.length, end))) return text;
  return afterMarkedReasoning(trimmed.slice(end + closing.length).trimStart());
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

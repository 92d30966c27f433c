// A local server with no parser for its model gives a tool call as text. Taken for an answer, that
// would reach the owner as a briefing, and the items that the run read would count as reported.
import * as z from "zod";
import { parseJson } from "#runtime/parse-json";
import { isInCode } from "./written-reasoning.ts";

/** `input` is absent where the call is in a notation that is not read here. */
interface WrittenCall {
  toolName: string;
  input?: object;
}

export interface WrittenCalls {
  /** What the model said before them. */
  text: string;
  calls: WrittenCall[];
}

/** What opens a call for Hermes and Qwen, Mistral, Llama, Phi, DeepSeek, gpt-oss, Kimi, LFM, Gemma and MiniMax. */
const opening =
  /<tool_call>|<function_calls>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call\|>|<｜tool▁calls▁begin｜>|<\|channel\|>commentary|<\|tool_calls_section_begin\|>|<\|tool_call_start\|>|<\|tool_call>|<minimax:tool_call>/;

/** A call starts a line or follows a sentence. A marker within a sentence, or before words, is only mentioned. */
const marked = new RegExp(
  `(?=[<[])(?<=^\\s*|\\n\\s*|[.!?。] ?)(?:${opening.source})(?! [A-Za-z]+ [^{]|[,:;])`,
);

/** The start of a call in JSON, in any wrapper, up to the end of the line that names its tool. */
const jsonCall =
  /(?<=^|\n|[.!?。:] )(?:[\w<>|[\]]{1,30}\n?)?\{\s*"(?:name|tool|function)": ?"(\w+)",\s*"(?:arguments|parameters|args)"(.*)/g;

/** The end of a call in any of those notations. Prose after it means that the call was an example. */
const endOfCall = /[}\])>]\s*$/;

/** A briefing often ends in a link, whose last bracket is not that of a call. */
const endOfLink = /(?:\]\(https?:[^\s"]+\)|<https?:[^\s"<>]+>)\s*$/;

const fencedEnd = /(?:^|\n)```\w*\n((?:(?!```)[\s\S])*)\n```\s*$/;

const inputShape = z.preprocess(
  (input) => (typeof input === "string" ? parseJson(input) : input),
  z.record(z.string(), z.unknown()),
);
const callShape = z.object({
  name: z.string(),
  arguments: inputShape.optional(),
  parameters: inputShape.optional(),
});
const wrappedShape = z.object({ function: callShape }).transform((call) => call.function);
const callsShape = z.array(z.union([wrappedShape, callShape])).min(1);

/** What follows a marker that opens a call: JSON, a tag, a tool's name and input, or nothing more. */
const startOfPayload =
  /^\s*(?:\[?\s*\{\s*(?:["']|$)|<(?:function=|invoke |[|｜])|\[?\w+(?:\(|\[ARGS\]|>|\s*\{|\s*<arg_key>)|call:|to=)/;

/** After a call that is the subject of a sentence, and so an example. */
const restOfSentence = /[}\])>] (?:is|was|means|tells|shows) [^{}<>]*$/;

/** The start of a call in JSON that runs to the end of the text. */
const lastJsonCall =
  /\[?\{\s*(?:"(?:tool_calls"\s*:\s*\[\s*\{|type"\s*:\s*"function",|function"\s*:\s*\{)\s*)*"(?:name|tool|function)"\s*:\s*"(\w*)("|$)/g;

const announcement =
  /\b(?:I(?: will|['’]ll| need to| am going to|['’]m going to)|let me(?! know| show)|let['’]s|once I (?:have|get)|please wait)\b/i;

/** Each is judged against all the text before it, and no call comes after so many mentions. */
const maxMentions = 200;

/** The calls that a text ends with, if it does. */
export function findWrittenCalls(text: string, toolNames: string[]): WrittenCalls | undefined {
  if (toolNames.length === 0) return undefined;
  return (
    findMarked(text, toolNames) ??
    findUnmarked(text, toolNames) ??
    findMarkedStray(text, toolNames) ??
    findStray(text, toolNames) ??
    findUnfinished(text, toolNames) ??
    findImprovised(text, toolNames)
  );
}

export function readCallInput(json: string): object | undefined {
  return inputShape.safeParse(json).data;
}

function findMarked(text: string, toolNames: string[]): WrittenCalls | undefined {
  const start = marked.exec(text)?.index;
  if (start === undefined || isInCode(text.slice(0, start))) return undefined;
  const written = text.slice(start);
  if (!endOfCall.test(written) || endsInLink(written)) return undefined;
  const pieces = written.replaceAll("</tool_call>", "").split(opening);
  const calls = pieces.filter((piece) => piece.trim()).map(readJsonCalls);
  const toolName = toolNames.find((name) => written.includes(name)) ?? "unknown";
  return {
    text: text.slice(0, start).trim(),
    calls:
      calls.length > 0 && calls.every((one) => one !== undefined) ? calls.flat() : [{ toolName }],
  };
}

/** With no marker, only the name of one of the run's tools tells a call from an answer in JSON or code. */
function findUnmarked(text: string, toolNames: string[]): WrittenCalls | undefined {
  const fenced = fencedEnd.exec(text);
  const lastLineStart = text.trimEnd().lastIndexOf("\n") + 1;
  const ends = fenced
    ? [{ start: fenced.index, written: fenced[1] ?? "" }]
    : [0, lastLineStart].map((start) => ({ start, written: text.slice(start) }));
  for (const { start, written } of ends) {
    const calls = readJsonCalls(written) ?? readFunctionCall(written.trim(), start === 0);
    if (calls?.every(({ toolName }) => toolNames.includes(toolName)))
      return { text: text.slice(0, start).trim(), calls };
  }
  return undefined;
}

/**
 * A call of one of the run's tools in another wrapper, or with prose around it. It may be a quotation,
 * so it is never carried out: the model is told, and calls properly or answers again.
 */
function findStray(text: string, toolNames: string[]): WrittenCalls | undefined {
  for (const { index, 1: toolName = "", 2: restOfLine = "" } of lastMatches(text, jsonCall)) {
    const before = withoutFenceOfCall(text.slice(0, index), text.slice(index));
    const endsItsLine = /[{}\]>,]$/.test(restOfLine.trimEnd());
    if (toolNames.includes(toolName) && endsItsLine && !isInCode(before))
      return { text: before.trim(), calls: [{ toolName }] };
  }
  return undefined;
}

/** A fence holds an example, unless it opens the text or the model says beside it that it is calling. */
function withoutFenceOfCall(before: string, rest: string): string {
  const lead = before.replace(/```\w*\n$/, "");
  const [, after = ""] = rest.split("```", 2);
  const beside = `${lead.trimEnd().split("\n").at(-1)}\n${after.trimStart().split("\n", 1)}`;
  return lead === "" || announcement.test(beside) ? lead : before;
}

/**
 * A marked call in mid-sentence, or cut off. Like any stray call, it is never carried out. One that
 * names none of the run's tools is an example if its sentence goes on.
 */
function findMarkedStray(text: string, toolNames: string[]): WrittenCalls | undefined {
  for (const { index, 0: marker } of lastMatches(text, new RegExp(opening, "g"))) {
    const [before, payload] = [text.slice(0, index), text.slice(index + marker.length)];
    if (isQuoted(before) || restOfSentence.test(payload.slice(0, 2000).split("\n")[0] ?? ""))
      continue;
    const firstWord = /^\s*(\w*)\s*$/.exec(payload)?.[1];
    const endsInName = firstWord && toolNames.some((name) => name.startsWith(firstWord));
    if (!endsInName && !startOfPayload.test(payload)) continue;
    const toolName = toolNames.find((name) => payload.slice(0, 200).includes(name));
    const endsText = !payload.includes("\n\n") && /(?:[}\]>]|\)\])\s*$/.test(payload);
    if (toolName || endsInName || (endsText && !endsInLink(payload)) || isLeftOpen(payload))
      return { text: before.trim(), calls: [{ toolName: toolName ?? "unknown" }] };
  }
  return undefined;
}

/** An unmarked call of one of the run's tools that ends the text in mid-sentence, or is cut off by its end. */
function findUnfinished(text: string, toolNames: string[]): WrittenCalls | undefined {
  const asFunction = new RegExp(`\\[?\\b(${toolNames.join("|")})(\\()(?=\\s*(?:\\{|\\w+=|$))`, "g");
  for (const pattern of [lastJsonCall, asFunction]) {
    for (const { index, 1: name = "", 2: endOfName } of lastMatches(text, pattern)) {
      const toolName = toolNames.find((one) =>
        endOfName ? one === name : name && one.startsWith(name),
      );
      const [before, written] = [text.slice(0, index).replace(/```\w*\n$/, ""), text.slice(index)];
      if (!toolName || isQuoted(before)) continue;
      if (isLeftOpen(written) || readJsonCalls(written.replace(/\.\s*$/, "")))
        return { text: before.trim(), calls: [{ toolName }] };
    }
  }
  return undefined;
}

/**
 * A call of one of the run's tools that ends the text, in a notation of the model's own or of an agent
 * framework that it was trained on. There is no end to those, so the model is told, as of any stray call.
 */
function findImprovised(text: string, toolNames: string[]): WrittenCalls | undefined {
  if (!/(?:[}\]>]|[}("\d]\))$/.test(text.trimEnd()) || endsInLink(text)) return undefined;
  const name = `(?:functions\\.)?(${toolNames.join("|")})`;
  const notations = [
    // JSON or a Python dictionary, where the tool's name is a value beside its input, or a key.
    `[<[{].{0,80}?["'](?:name|tool|tool_name|action)["']:\\s*["']${name}["'],\\s*["'](?:arguments|parameters|args|\\w*input)["']`,
    `\\{\\s*"${name}":\\s*\\{`,
    // XML, where it is a tag, an attribute or an element.
    `<${name}(?:>\\s*<|\\s*/>)`,
    `<[^\\n]{0,20}?invoke name="${name}"`,
    `<\\w+>\\s*<(?:tool_)?name>${name}<`,
    // ReAct, and a name before its input.
    `Action: ${name}\\s+Action Input:`,
    `(?:\\[Calling tool: )?${name}(?:\\(\\)$|[( ]\\{)`,
  ];
  const start = new RegExp(`(?<=^|\\n)(?:${notations.join("|")})`, "gs");
  const [found] = lastMatches(text.trimEnd(), start).slice(-1);
  const before = text.slice(0, found?.index);
  const toolName = found?.slice(1).find(Boolean);
  if (!toolName || isInCode(before)) return undefined;
  return { text: before.trim(), calls: [{ toolName }] };
}

function endsInLink(text: string): boolean {
  return endOfLink.test(text.slice(-2000));
}

function lastMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  return [...text.matchAll(pattern)].slice(-maxMentions);
}

/** Whether whatever follows this Markdown is code, or within a quotation. */
function isQuoted(before: string): boolean {
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const quotes = line.match(/["“”]/g)?.length ?? 0;
  return isInCode(before) || /^\s*>/.test(line) || quotes % 2 === 1;
}

/** Whether a text ends before the first bracket in it is closed. */
function isLeftOpen(written: string): boolean {
  let depth = 0;
  for (const [piece] of written.matchAll(/"(?:[^"\\]|\\.)*"?|[{[(]|[}\])]/g)) {
    if ("{[(".includes(piece)) depth++;
    else if ("}])".includes(piece)) {
      depth--;
      if (depth <= 0) return false;
    }
  }
  return depth > 0;
}

function readJsonCalls(written: string): WrittenCall[] | undefined {
  const json = parseJson(written);
  const calls = callsShape.safeParse([Object(json).tool_calls ?? json].flat()).data;
  return calls?.map((call) => ({
    toolName: call.name,
    input: call.arguments ?? call.parameters ?? {},
  }));
}

/** `read_site(items=5)` as in Python, or a tool's bare name as the whole text. */
function readFunctionCall(written: string, isWholeText: boolean): WrittenCall[] | undefined {
  // Gemma wraps its call in a print.
  const call = written.replace(/^print\((.*\))\)$/s, "$1");
  const [, toolName, input] = /^[[`]?(\w+)(?:\((.*)\))?[\]`]?$/s.exec(call) ?? [];
  if (!toolName || (input === undefined && !isWholeText)) return undefined;
  return [{ toolName, input: readCallInput(input?.trim() || "{}") }];
}

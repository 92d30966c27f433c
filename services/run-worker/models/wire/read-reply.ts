import { randomBytes } from "node:crypto";
import type {
  LanguageModelV3FinishReason,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { refusal } from "#api/refusal";
import { parseJson } from "#runtime/parse-json";
import type { Tokens } from "../prices.ts";
import { reasoningFormOf } from "./chat-reasoning.ts";
import { findWrittenCalls } from "./written-calls.ts";
import { readChannels } from "./written-channels.ts";
import { withoutWrittenReasoning } from "./written-reasoning.ts";

type Prose = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;
export type ReplyPart = Prose | LanguageModelV3ToolCallPart;

export interface Reply {
  content: ReplyPart[];
  /** The ids of tool calls whose input was not a JSON object. It is kept as an empty one. */
  malformedCalls: string[];
  finish: LanguageModelV3FinishReason["unified"];
  /** Zero where the provider did not count. */
  tokens: Tokens;
}

/** An answer is stored, listed and sent to every channel. This is about 50,000 tokens. */
export const maxAnswerLength = 200_000;

/** With its reasoning and tool calls. It ends a stream from a server that ignores the output limit. */
const maxReplyLength = 1_000_000;
const maxStoredLength = 2 * maxReplyLength;
/** Each tool call is answered and stored as a step of its own, even one that is not run. */
const maxParts = 500;

/** Gathers a stream into one message, with what the provider needs back on each part. */
export async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  onEvent: (event: LanguageModelV3StreamPart) => void,
): Promise<Reply> {
  const parts = new Map<string | number, ReplyPart>();
  const malformedCalls: string[] = [];
  let length = 0;
  let end: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;
  for await (const event of stream) {
    onEvent(event);
    if ("delta" in event) length += event.delta.length;
    if (length > maxReplyLength || parts.size > maxParts) throw answerTooLong();
    if (event.type === "error") throw event.error;
    if (event.type === "finish") end = event;
    else if (event.type === "tool-call") {
      const { type, toolCallId, toolName, providerMetadata: providerOptions } = event;
      const input = parseObject(event.input);
      if (!input) malformedCalls.push(toolCallId);
      parts.set(parts.size, { type, toolCallId, toolName, input: input ?? {}, providerOptions });
    } else if ("id" in event && /^(text|reasoning)-/.test(event.type)) {
      const type = event.type.startsWith("text") ? "text" : "reasoning";
      const part = (parts.get(type + event.id) ?? { type, text: "" }) as Prose;
      parts.set(type + event.id, part);
      if ("delta" in event) part.text += event.delta;
      if ("providerMetadata" in event) {
        part.providerOptions = event.providerMetadata ?? part.providerOptions;
      }
    }
  }
  if (!end || !isWhole(end.finishReason)) throw new Error("The stream ended early.");
  const content = [...parts.values()].filter((part) => part.type !== "text" || part.text !== "");
  content.push(...reasoningFormOf(end.providerMetadata));
  // Signatures, and calls that come whole, are in no delta.
  if (content.some(isMoreThanText) && JSON.stringify(content).length > maxStoredLength)
    throw answerTooLong();
  return {
    content,
    malformedCalls,
    finish: end.finishReason.unified,
    tokens: tokensOf(end.usage),
  };
}

export function checkAnswerLength(answer: string): void {
  if (answer.length > maxAnswerLength) throw answerTooLong();
}

function answerTooLong(): Error {
  return refusal(
    "ANSWER_CUT",
    `The model wrote more than the limit of ${maxAnswerLength.toLocaleString("en")} characters for an answer. Ask for less.`,
  );
}

function isMoreThanText({ type, providerOptions }: ReplyPart): boolean {
  return type === "tool-call" || providerOptions !== undefined;
}

/** An SDK closes a stream that just stops with a reason of its own, not the provider's. */
function isWhole({ unified, raw }: LanguageModelV3FinishReason): boolean {
  return unified !== "error" && (unified !== "other" || raw !== undefined);
}

function parseObject(json: string): object | undefined {
  const value = parseJson(json.trim() || "{}");
  return value instanceof Object && !Array.isArray(value) ? value : undefined;
}

/** No model takes or gives this many tokens in one call. */
const mostTokens = 20_000_000;

/** Some servers report -1, fractions or nonsense. A count that cannot be true is no count. */
function tokensOf({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): Tokens {
  const count = (reported = 0, most = mostTokens) =>
    reported > 0 && reported <= most ? Math.ceil(reported) : 0;
  const input = count(inputTokens.total);
  const cacheRead = count(inputTokens.cacheRead, input);
  const cacheWrite = count(inputTokens.cacheWrite, input - cacheRead);
  // xAI and Gemini charge for reasoning, and count it only in the total.
  const restOfTotal = input > 0 ? count(Number(raw?.total_tokens) - input) : 0;
  return { input, output: Math.max(count(outputTokens.total), restOfTotal), cacheRead, cacheWrite };
}

/** The reply as a server would have given it, had it told the model's reasoning and calls from its text. */
export function sortOutText(reply: Reply, toolNames: string[]): Reply {
  const whole = textOf(reply.content);
  const channels = readChannels(whole);
  const said = channels?.text ?? withoutWrittenReasoning(whole);
  checkAnswerLength(said);
  const hasCalls = reply.content.some(({ type }) => type === "tool-call");
  const findCalls = () => (channels?.calls.length ? channels : findWrittenCalls(said, toolNames));
  const written = hasCalls ? undefined : findCalls();
  const text = written?.text ?? said;
  if (text === whole) return reply;
  // Mistral takes back only ids of nine letters and digits.
  const calls = (written?.calls ?? []).map((call) => ({
    ...call,
    toolCallId: randomBytes(5).toString("hex").slice(1),
  }));
  return {
    ...reply,
    content: [
      ...reply.content.filter(({ type }) => type === "reasoning"),
      ...(text ? [{ type: "text", text } as const] : []),
      ...reply.content.filter(({ type }) => type === "tool-call"),
      ...calls.map((call) => ({ type: "tool-call", ...call, input: call.input ?? {} }) as const),
    ],
    malformedCalls: [
      ...reply.malformedCalls,
      ...calls.filter(({ input }) => !input).map(({ toolCallId }) => toolCallId),
    ],
  };
}

/** What a reply says to the owner. OpenAI marks a model's remarks on its own progress as commentary. */
export function textOf(content: ReplyPart[]): string {
  return content
    .filter((part) => part.providerOptions?.openai?.phase !== "commentary")
    .map((part) => (part.type === "text" ? part.text : ""))
    .join("");
}

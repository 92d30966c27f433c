import { setTimeout as sleep } from "node:timers/promises";
import type {
  LanguageModelV3FinishReason,
  LanguageModelV3Message,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
} from "@ai-sdk/provider";
import type { Tokens } from "../prices.ts";
import { reasoningFormOf } from "./chat-reasoning.ts";
import { diagnose } from "./diagnose.ts";
import type { Call, ModelLink } from "./open-model.ts";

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

interface Watch {
  signal: AbortSignal;
  /** No wait is begun that would outlast this. */
  timeLeftMs(): number;
  /** Each piece of text as it arrives. A call that starts over gives no more, since it would repeat. */
  onText?(delta: string): void;
}

const maxFaults = 4;
const maxBusyAnswers = 100;

/** Makes a call, and makes it again after trouble that may pass. */
export async function callModel(link: ModelLink, call: Call, watch: Watch): Promise<Reply> {
  const { signal } = watch;
  const options = { ...link.optionsFor(call), abortSignal: signal };
  const triesLeft = { "a-few-times": maxFaults, "while-there-is-time": maxBusyAnswers };
  let draftingTry: number | undefined;
  for (let tries = 0; ; tries++) {
    const onText = (delta: string) => {
      if (delta) draftingTry ??= tries;
      if (draftingTry === tries) watch.onText?.(delta);
    };
    try {
      signal.throwIfAborted();
      return await readReply((await link.sdk.doStream(options)).stream, onText);
    } catch (error) {
      signal.throwIfAborted();
      if (link.providerId === "builtin") throw error;
      const { refusal, retry, afterMs = 0 } = diagnose(error, { id: link.providerId });
      const backoffMs = Math.min(500 * 2 ** tries, 30_000) * (0.5 + Math.random() / 2);
      const waitMs = Math.max(afterMs, backoffMs);
      if (!retry || --triesLeft[retry] === 0 || waitMs >= watch.timeLeftMs()) throw refusal;
      await sleep(waitMs, undefined, { signal });
    }
  }
}

/** Gathers a stream into one message, with what the provider needs back on each part. */
async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  onText: (delta: string) => void,
): Promise<Reply> {
  const parts = new Map<string | number, ReplyPart>();
  const malformedCalls: string[] = [];
  let end: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;
  for await (const event of stream) {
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
      if (event.type === "text-delta") onText(event.delta);
    }
  }
  if (!end || !isWhole(end.finishReason)) throw new Error("The stream ended early.");
  const { inputTokens, outputTokens } = end.usage;
  const { total: input = 0, cacheRead, cacheWrite } = inputTokens;
  const content = [...parts.values()].filter((part) => part.type !== "text" || part.text !== "");
  return {
    content: [...content, ...reasoningFormOf(end.providerMetadata)],
    malformedCalls,
    finish: end.finishReason.unified,
    tokens: { input, output: outputTokens.total ?? 0, cacheRead, cacheWrite },
  };
}

/** An SDK closes a stream that just stops with a reason of its own, not the provider's. */
function isWhole({ unified, raw }: LanguageModelV3FinishReason): boolean {
  return unified !== "error" && (unified !== "other" || raw !== undefined);
}

function parseObject(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json.trim() || "{}");
    return value instanceof Object && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function say(role: "user" | "assistant", text: string): LanguageModelV3Message {
  return { role, content: [{ type: "text", text }] };
}

export function textOf(content: ReplyPart[]): string {
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

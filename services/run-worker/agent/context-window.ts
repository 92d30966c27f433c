import type { LanguageModelV3Message } from "@ai-sdk/provider";
import { estimateTokens, maxPageTokens } from "#observation/render";

/** How a model's window is shared out. `affordableTokens` is the input that the run's cost cap pays for. */
export function roomsOf(window: number, budgetTokens: number, affordableTokens = budgetTokens) {
  /** One result fits beside the prompt and the answer, in the window and in the run's budget. */
  const observationTokens = Math.floor(Math.min(maxPageTokens, window / 4, budgetTokens / 4));
  const aheadTokens = Math.floor(Math.min(window / 2, budgetTokens / 4, affordableTokens / 4));
  return {
    inputTokens: window - Math.min(Math.floor(window / 4), 32_000),
    observationTokens,
    /** For all that is read before the first call. It leaves the budget enough for a few more. */
    aheadTokens: Math.max(aheadTokens, observationTokens),
  };
}

const removed = "[Removed to make room. You read this result earlier.]";
/** Roles and separators. */
const tokensPerPart = 8;

const sizes = new WeakMap<LanguageModelV3Message, number>();

export function sizeOf(message: LanguageModelV3Message): number {
  const size =
    sizes.get(message) ??
    textsOf(message).reduce((sum, text) => sum + estimateTokens(text) + tokensPerPart, 0);
  sizes.set(message, size);
  return size;
}

export function totalSize(messages: LanguageModelV3Message[]): number {
  return messages.reduce((sum, message) => sum + sizeOf(message), 0);
}

export function textsOf({ content }: LanguageModelV3Message): string[] {
  if (typeof content === "string") return [content];
  return content.map((part) => {
    if ("text" in part) return part.text;
    if (part.type === "tool-call") return part.toolName + JSON.stringify(part.input);
    return "output" in part && "value" in part.output ? String(part.output.value) : "";
  });
}

/**
 * Fits a run's steps into `room` by removing its oldest tool results, each with a note in its place.
 * A result that the model has not answered yet is never removed. Undefined if that is not enough.
 */
export function fitSteps(steps: LanguageModelV3Message[], room: number) {
  const lastTurn = steps.findLastIndex(({ role }) => role === "assistant");
  let tokens = totalSize(steps);
  let removals = 0;
  const messages = steps.map((message, index): LanguageModelV3Message => {
    if (tokens <= room || index > lastTurn || message.role !== "tool") return message;
    const output = { type: "text", value: removed } as const;
    const note = { ...message, content: message.content.map((part) => ({ ...part, output })) };
    const saved = sizeOf(message) - sizeOf(note);
    if (saved <= 0) return message;
    tokens -= saved;
    removals++;
    return note;
  });
  return tokens <= room ? { messages, tokens, removals } : undefined;
}

/** The start of a text, marked if there was more. */
export function shortenToTokens(text: string, maxTokens: number): string {
  let kept = text;
  while (kept && estimateTokens(kept) > maxTokens) kept = kept.slice(0, kept.length * 0.8);
  return kept === text ? text : `${kept.toWellFormed()}\n[The rest is left out to make room.]`;
}

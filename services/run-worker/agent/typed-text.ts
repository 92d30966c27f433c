import type { LanguageModelV3ToolCallPart } from "@ai-sdk/provider";
import { pressableKeys } from "#observation/keys";
import type { ReplyPart } from "../models/wire/read-reply.ts";

// Only the browser can tell whether a field takes a secret, and it looks after the model's turn has
// been stored. Until then, whatever a call would type is treated as one.

/** Stands in a stored step for text that may be a secret. */
export const withheld = "(withheld)";

type ToolCall = LanguageModelV3ToolCallPart;

const harmless = new Set<unknown>([
  ...["click", "type", "select", "check", "press", "upload"],
  ...["true", "false", "", true, false, null, ...pressableKeys],
]);

/**
 * Replaces each argument that may hold a secret, in a call or in its steps. A model may misname one, so
 * any that is not known to be harmless counts.
 */
function mapTyped(input: unknown, replace: (name: string, value: unknown) => unknown): unknown {
  const entries = Object.entries(Object(input)).map(([name, value]) => {
    if (name === "steps" && Array.isArray(value) && value.every((step) => step instanceof Object))
      return [name, value.map((step) => mapTyped(step, replace))];
    const isHarmless =
      harmless.has(value) || name === "folder" || (name === "ref" && typeof value === "number");
    return [name, isHarmless ? value : replace(name, value)];
  });
  return Object.fromEntries(entries);
}

/** The arguments that may hold a secret. */
export function typedArguments({ toolName, input }: ToolCall): [string, unknown][] {
  const typed: [string, unknown][] = [];
  if (toolName === "act_on_page") mapTyped(input, (name, value) => typed.push([name, value]));
  return typed;
}

export function inputWithoutTypedText({ input }: ToolCall): unknown {
  return mapTyped(input, () => withheld);
}

/**
 * A turn without what `calls` would type, in their input or in the words around them. Reasoning is
 * signed by its provider and cannot be edited, so a part of it that spells the text is left out.
 */
export function turnWithoutTypedText(content: ReplyPart[], calls: ToolCall[]): ReplyPart[] {
  const texts = calls.flatMap(typedArguments).map(([, value]) => String(value));
  const spellsOne = (part: ReplyPart) =>
    texts.some((text) => JSON.stringify(part).includes(JSON.stringify(text).slice(1, -1)));
  return content.flatMap((part): ReplyPart | ReplyPart[] => {
    if (part.type === "tool-call")
      return calls.includes(part) ? { ...part, input: inputWithoutTypedText(part) } : part;
    if (part.type !== "text") return spellsOne(part) ? [] : part;
    return {
      ...part,
      text: texts.reduce((rest, one) => rest.replaceAll(one, withheld), part.text),
    };
  });
}

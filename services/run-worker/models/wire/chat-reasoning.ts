// Chat Completions has no standard for reasoning, and each server reads only the form that it writes.
// The SDK sends all of it back as `reasoning_content`, and loses what is signed. So a reply keeps
// its form in a part of its own, and goes back in that form.
import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3Message, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import * as z from "zod";

const detail = z.object({ type: z.string(), text: z.string().nullish() }).catchall(z.json());
type Detail = z.infer<typeof detail>;

const delta = z.object({
  /** DeepSeek's and llama.cpp's. */
  reasoning_content: z.string().nullish(),
  /** Ollama's, vLLM's and OpenRouter's. */
  reasoning: z.string().nullish(),
  /** OpenRouter's signed and encrypted blocks. */
  reasoning_details: z.array(detail).nullish(),
});
const chunk = z.object({ choices: z.array(z.object({ delta })) });

/** Gives a stream's last event a `chatReasoning` with the fields that the SDK would not send back. */
export const reasoningExtractor: MetadataExtractor = {
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    let field: string | undefined;
    const details: Detail[] = [];
    return {
      processChunk(raw) {
        const said = chunk.safeParse(raw).data?.choices[0]?.delta;
        if (said?.reasoning && !said.reasoning_content) field = "reasoning";
        for (const piece of said?.reasoning_details ?? []) append(details, piece);
      },
      buildMetadata() {
        if (details.length > 0) return { chatReasoning: { field, details } };
        return field ? { chatReasoning: { field } } : undefined;
      },
    };
  },
};

/** A block of text is streamed in pieces, and its signature, which ends it, covers the whole. */
function append(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const isOpen = last?.type === "reasoning.text" && !last.signature;
  if (!isOpen || piece.type !== last.type || piece.index !== last.index) details.push(piece);
  else {
    last.text = (last.text ?? "") + (piece.text ?? "");
    if (piece.signature) last.signature = piece.signature;
  }
}

/** The part that keeps what `reasoningExtractor` found, if it found anything. */
export function reasoningFormOf({ chatReasoning }: SharedV3ProviderMetadata = {}) {
  const part = { type: "reasoning", text: "" } as const;
  return chatReasoning ? [{ ...part, providerOptions: { chatReasoning } }] : [];
}

export function withReasoningAsItCame(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "assistant") return message;
  // The SDK stores Gemini's signature under the provider's name, and looks for it under "google".
  const content = message.content.map((part) => {
    const google = part.providerOptions?.compatible;
    return google ? { ...part, providerOptions: { google } } : part;
  });
  const thoughts = content.filter((part) => part.type === "reasoning");
  const form = thoughts.at(-1)?.providerOptions?.chatReasoning;
  if (!form) return { ...message, content };
  const text = thoughts.map((part) => part.text).join("") || undefined;
  const fields = { [String(form.field ?? "reasoning_content")]: text };
  return {
    ...message,
    content: content.filter(({ type }) => type !== "reasoning"),
    providerOptions: { openaiCompatible: { ...fields, reasoning_details: form.details } },
  };
}

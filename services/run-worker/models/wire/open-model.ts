import type {
  JSONObject,
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3FunctionTool,
  LanguageModelV3Prompt,
} from "@ai-sdk/provider";
import { assertDefined } from "#api/assert-defined";
import { toWord } from "#api/enum-words";
import { ThinkingLevel, ThinkingLevelSchema } from "#proto/errand/common/v1/execution";
import { Protocol } from "#proto/errand/model/v1/model_service";
import { nearestThinkingLevel } from "#tasks/thinking";
import { budgetThinkers } from "../known-models.ts";
import type { Entry } from "../owner-catalog.ts";
import { reasoningExtractor, withReasoningAsItCame } from "./chat-reasoning.ts";
import type { Transport } from "./transport.ts";

/** One call, in no provider's terms. */
export interface Call {
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
  /** The model must answer in text. */
  toolsOff?: boolean;
  thinking: ThinkingLevel;
  /** Reasoning included. */
  maxOutputTokens: number;
  cache?: {
    /** The same for calls that begin alike. */
    key: string;
    /** How many messages at the start later calls are likely to repeat. */
    messages: number;
  };
}

/** A model, and how a call is put to it. */
export interface ModelLink {
  providerId: string;
  sdk: LanguageModelV3;
  /** For removing it from what the provider says. */
  key?: () => string | undefined;
  /** Its reasoning is refused once anything before it has changed. */
  bindsReasoning?: boolean;
  /** How long it may write nothing before its call is given up. */
  stallMs?: number;
  optionsFor(call: Call): LanguageModelV3CallOptions;
}

/** Loads a provider's SDK on first use. It is always given a URL and key, or it would use the environment's. */
export async function openModel(entry: Entry, transport: Transport): Promise<ModelLink> {
  const { model } = entry;
  const source = assertDefined(entry.source);
  const { providerId, modelId } = model;
  const link = (sdk: LanguageModelV3, optionsFor: ModelLink["optionsFor"]): ModelLink => ({
    providerId,
    sdk,
    key: source.key,
    stallMs: transport.stallMs,
    optionsFor: (call) =>
      optionsFor({ ...call, thinking: nearestThinkingLevel(call.thinking, model.thinkingLevels) }),
  });
  const fetch = transport.fetchFor(source);
  const settings = { baseURL: source.url, apiKey: source.key() ?? "", fetch };
  if (source.protocol === Protocol.ANTHROPIC) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const byBudget = budgetThinkers.test(modelId);
    const { workspaceId } = source;
    const headers = workspaceId ? { "anthropic-workspace-id": workspaceId } : undefined;
    const sdk = createAnthropic({ ...settings, headers })(modelId);
    return { ...link(sdk, (call) => anthropicOptions(call, byBudget)), bindsReasoning: !byBudget };
  }
  if (source.protocol === Protocol.OPENAI) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    return link(createOpenAI(settings).responses(modelId), openAiOptions);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const provider = createOpenAICompatible({
    ...settings,
    name: "compatible",
    includeUsage: true,
    metadataExtractor: reasoningExtractor,
  });
  return link(provider(modelId), compatibleOptions);
}

/** Tools stay declared when they are off, so that the cached start of the prompt stays the same. */
function plainOptions(call: Call): LanguageModelV3CallOptions {
  const { prompt, tools, toolsOff, maxOutputTokens } = call;
  const toolChoice = { type: toolsOff ? "none" : "auto" } as const;
  return { prompt, maxOutputTokens, ...(tools.length > 0 && { tools, toolChoice }) };
}

function effortOf(level: ThinkingLevel): string | undefined {
  if (level === ThinkingLevel.OMIT) return undefined;
  return level === ThinkingLevel.OFF ? "none" : toWord(ThinkingLevelSchema, level);
}

/** With `store` off, the SDK asks for the reasoning in encrypted form and sends it back. */
function openAiOptions(call: Call): LanguageModelV3CallOptions {
  const reasoningEffort = effortOf(call.thinking);
  return {
    // Strict mode would make every optional input a required one.
    ...plainOptions({ ...call, tools: call.tools.map((tool) => ({ ...tool, strict: false })) }),
    providerOptions: { openai: { store: false, reasoningEffort, promptCacheKey: call.cache?.key } },
  };
}

/** Some servers ignore tool_choice, so tools that are off are left out. */
function compatibleOptions(call: Call): LanguageModelV3CallOptions {
  const prompt = call.prompt.map(withReasoningAsItCame);
  return {
    ...plainOptions({ ...call, prompt, tools: call.toolsOff ? [] : call.tools }),
    providerOptions: { compatible: { reasoningEffort: effortOf(call.thinking) } },
  };
}

const leastThinkingBudget = 1024;
const thinkingBudgets: Partial<Record<ThinkingLevel, number>> = {
  [ThinkingLevel.MINIMAL]: leastThinkingBudget,
  [ThinkingLevel.LOW]: 2048,
  [ThinkingLevel.MEDIUM]: 8192,
  [ThinkingLevel.HIGH]: 16_000,
  [ThinkingLevel.XHIGH]: 24_000,
  [ThinkingLevel.MAX]: 32_000,
};

function anthropicOptions(call: Call, byBudget: boolean): LanguageModelV3CallOptions {
  const cached = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const prompt = call.prompt.map((message, index) =>
    index + 1 === call.cache?.messages ? { ...message, providerOptions: cached } : message,
  );
  const options = (anthropic: JSONObject, maxOutputTokens = call.maxOutputTokens) => ({
    ...plainOptions({ ...call, prompt, maxOutputTokens }),
    providerOptions: { anthropic },
  });
  if (call.thinking === ThinkingLevel.OMIT) return options({});
  if (!byBudget && call.thinking !== ThinkingLevel.OFF) {
    const effort = effortOf(Math.max(call.thinking, ThinkingLevel.LOW));
    return options({ thinking: { type: "adaptive" }, effort });
  }
  // Half of the output is kept for the answer. The SDK adds the budget to the output's limit.
  const half = Math.floor(call.maxOutputTokens / 2);
  const budgetTokens = Math.min(thinkingBudgets[call.thinking] ?? 0, half);
  return budgetTokens < leastThinkingBudget
    ? options({ thinking: { type: "disabled" } })
    : options({ thinking: { type: "enabled", budgetTokens } }, call.maxOutputTokens - budgetTokens);
}

import { ThinkingLevel } from "#proto/errand/common/v1/execution";
import { Protocol } from "#proto/errand/model/v1/model_service";

/** Providers that are added by their id alone. */
export const presets = new Map([
  ["anthropic", { protocol: Protocol.ANTHROPIC, url: "https://api.anthropic.com/v1" }],
  ["openai", { protocol: Protocol.OPENAI, url: "https://api.openai.com/v1" }],
  ["openrouter", { protocol: Protocol.OPENAI_COMPATIBLE, url: "https://openrouter.ai/api/v1" }],
  ["ollama", { protocol: Protocol.OLLAMA, url: "http://127.0.0.1:11434/v1" }],
]);

/** The current chat models of each protocol's maker. The first is the default. */
export const currentModels: Partial<Record<Protocol, string[]>> = {
  [Protocol.ANTHROPIC]: [
    ...["claude-sonnet-5", "claude-sonnet-5-5", "claude-sonnet-4-6"],
    ...["claude-haiku-5-5", "claude-haiku-4-5"],
    ...["claude-opus-5-5", "claude-opus-5", "claude-opus-4-8", "claude-fable-5-1"],
  ],
  [Protocol.OPENAI]: [
    ...["gpt-5.4-mini", "gpt-5.4-nano", "gpt-5.4", "gpt-5.5"],
    ...["gpt-5.6-luna", "gpt-5.6-terra", "gpt-5.6-sol"],
    ...["gpt-6-luna", "gpt-6-sol", "gpt-6-astra", "gpt-6.1-sol"],
  ],
};

/** Ollama passes calls to these on to its cloud. */
export const ollamaCloudModels = /[:-]cloud$/;

/** Their chat templates open the reasoning themselves, so a server with no parser for it gives only its end. */
export const unmarkedThinkers =
  /\br1\b|qwq|thinking|qwen3\.[5-9]|minimax-m2|glm-(4\.7|5)|nemotron/i;

/** The price table lacks the window of Gemini's Pro models. */
export function knownWindow(modelId: string): number | undefined {
  return /^(models\/)?gemini-[\d.]+-pro(-preview|-latest|-[\d-]+)*$/.test(modelId)
    ? 1_048_576
    : undefined;
}

const { OFF, MINIMAL, LOW, MEDIUM, HIGH, XHIGH, MAX } = ThinkingLevel;

/** These take a number of thinking tokens. Later Claude models take an effort. */
export const budgetThinkers = /^claude-(3-7|\w+-4-([015]\b|\d{8}))/;

/** The first pattern that matches a model's id gives its levels. */
const levelsByFamily: Partial<Record<Protocol, [RegExp, ThinkingLevel[]][]>> = {
  [Protocol.ANTHROPIC]: [
    [budgetThinkers, [OFF, MINIMAL, LOW, MEDIUM, HIGH, XHIGH, MAX]],
    [/^claude-\w+-4-6/, [OFF, LOW, MEDIUM, HIGH, MAX]],
    [/^claude-(fable|opus-5-5)/, [LOW, MEDIUM, HIGH, XHIGH, MAX]],
    [/^claude-[a-z]+-\d/, [OFF, LOW, MEDIUM, HIGH, XHIGH, MAX]],
  ],
  [Protocol.OPENAI]: [
    [/-chat/, []],
    [/^gpt-.*-pro/, [HIGH]],
    [/^o\d|-codex/, [LOW, MEDIUM, HIGH]],
    [/^gpt-5(-|$)/, [MINIMAL, LOW, MEDIUM, HIGH]],
    [/^gpt-5\.1/, [OFF, LOW, MEDIUM, HIGH]],
    [/^gpt-5\.[2-5]/, [OFF, LOW, MEDIUM, HIGH, XHIGH]],
    [/^gpt-(5\.6|6-sol$|6-luna$|6\.1-terra$)/, [OFF, LOW, MEDIUM, HIGH, XHIGH, MAX]],
    [/^gpt-[6-9]/, [LOW, MEDIUM, HIGH, XHIGH, MAX]],
  ],
};

export function knownThinkingLevels(protocol: Protocol, modelId: string): ThinkingLevel[] {
  return levelsByFamily[protocol]?.find(([family]) => family.test(modelId))?.[1] ?? [];
}

import { createHash } from "node:crypto";
import type { LanguageModelV3Message } from "@ai-sdk/provider";
import { assertDefined } from "#api/assert-defined";
import { modelName } from "#api/model-name";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { hasTokenCap } from "#api/token-cap";
import { ThinkingLevel } from "#proto/errand/common/v1/execution";
import type { Model } from "#proto/errand/model/v1/model_service";
import { nearestThinkingLevel } from "#tasks/thinking";
import { countUsage } from "../metrics.ts";
import { type Entry, spendOf, windowOf } from "../models/owner-catalog.ts";
import { noSpend, type Spend } from "../models/spend/daily-spend.ts";
import { callModel, say } from "../models/wire/call-model.ts";
import type { Call, ModelLink } from "../models/wire/open-model.ts";
import { type Allowance, allowanceFor, costsMoney } from "./budget/allowance.ts";
import { limitReached } from "./budget/limits.ts";
import type { RunClock } from "./budget/run-clock.ts";
import { fitSteps, sizeOf, textsOf } from "./context-window.ts";
import { sharingDraft } from "./draft.ts";
import type { Opening } from "./prompt.ts";
import type { RunContext } from "./run-context.ts";
import type { ModelStep } from "./transcript.ts";

/** What stays the same over an attempt's turns. */
export interface Stage extends Entry {
  link: ModelLink;
  opening: Opening;
  clock: RunClock;
  dailyCaps: Spend;
  /** The part of the window that the run's own steps may fill. */
  stepRoom: number;
}

const lastWord = say(
  "user",
  "This run is at its limit, so tools are off. Answer now from what you have, and say what is left undone.",
);

/** One model call. The SDK is given no way to run a tool: each call goes through consent first. */
export async function takeTurn(run: RunContext, stage: Stage): Promise<ModelStep> {
  refuseEndlessBadCalls(run, stage);
  if (isCapped(stage.model)) return takeCappedTurn(run, stage);
  return (await askModel(run, stage, planTurn(run, stage, noSpend))).step;
}

/** Holds the most that the call can use against the owner's daily caps, and then counts what it did use. */
async function takeCappedTurn(run: RunContext, stage: Stage): Promise<ModelStep> {
  const { catalog } = run.worker;
  const dailySpend = catalog.dailySpend(assertDefined(run.seed.caller));
  const { call: turn, release } = await catalog.capQueue.admit(run, async () => {
    const spent = await dailySpend.today();
    const turn = planTurn(run, stage, spent);
    const cost = { most: turn.most, caps: stage.dailyCaps, spent };
    return (await dailySpend.hold(run.claim, cost)) ? turn : undefined;
  });
  // A provider also charges for tries that broke off, so their tokens are estimated and counted.
  const lost = { input: 0, output: 0 };
  function onBrokenOff(outputTokens: number): void {
    lost.input += turn.inputTokens;
    lost.output += outputTokens;
  }
  const withLost = ({ usd, tokens }: Spend) => {
    const more = lost.input > 0 ? spendOf(stage, lost) : noSpend;
    return { usd: usd + more.usd, tokens: tokens + more.tokens };
  };
  try {
    const { step, used } = await askModel(run, stage, turn, onBrokenOff);
    await dailySpend.add(withLost(used), run.claim);
    return step;
  } catch (error) {
    await dailySpend.add(withLost(noSpend), run.claim);
    throw error;
  } finally {
    release();
  }
}

function isCapped(model: Model): boolean {
  return costsMoney(model.price) || hasTokenCap(model);
}

const maxBadCallTurns = 3;

/** A model that was told twice and still cannot write a call would only use up its budget. */
function refuseEndlessBadCalls({ transcript }: RunContext, { model }: Stage): void {
  const latest = transcript.modelSteps().slice(-maxBadCallTurns);
  if (latest.filter(({ malformedCalls }) => malformedCalls.length > 0).length < maxBadCallTurns)
    return;
  throw refusal(
    "MODEL_FAILED",
    `${modelName(model)} keeps writing tool calls that cannot be read. Turn tool calling on in its server, or choose another model.`,
    nextStep("CHOOSE_MODEL"),
  );
}

type Turn = ReturnType<typeof planTurn>;

/** The call that the run's limits allow now, and the most that it can cost. */
function planTurn(run: RunContext, stage: Stage, spent: Spend) {
  const { seed } = run;
  const { model, opening } = stage;
  const { messages, inputTokens, frame } = promptOf(run, stage);
  const allowance = allow(run, stage, inputTokens, spent);
  if (allowance.turn === "none") throw limitReached(allowance.limit);
  const lastBy = allowance.turn === "last" ? allowance.limit : undefined;
  const toolsOff = lastBy !== undefined;
  const isTold = toolsOff && model.languageModel && opening.tools.length > 0;
  // Writing to a cache costs more than plain input, and most runs answer right after their first read.
  const hasReadAhead = run.transcript.steps[0]?.kind === "tool";
  const isLong = !toolsOff && run.transcript.modelSteps().length >= (hasReadAhead ? 1 : 2);
  const beforePages = hasReadAhead ? 0 : opening.messages.length;
  const call: Call = {
    prompt: isTold ? [...messages, lastWord] : messages,
    tools: opening.tools,
    toolsOff,
    thinking: seed.thinkingLevel,
    maxOutputTokens: Math.min(
      allowance.maxOutputTokens,
      windowOf(model) - inputTokens,
      usefulOutputTokens(model, seed.thinkingLevel),
    ),
    cache: {
      key: seed.task?.id ?? seed.conversationId,
      messages: isLong ? messages.length : beforePages,
    },
  };
  const most = spendOf(stage, { input: inputTokens, output: call.maxOutputTokens });
  return { call, inputTokens, frame, lastBy, most };
}

async function askModel(
  run: RunContext,
  stage: Stage,
  turn: Turn,
  onBrokenOff?: (outputTokens: number) => void,
) {
  const { signal } = run;
  const { model, clock } = stage;
  const { call, inputTokens, frame, lastBy } = turn;
  const { content, tokens, ...reply } = await sharingDraft(run, (draft) =>
    callModel(stage.link, call, { signal, timeLeftMs: () => clock.leftMs(), draft, onBrokenOff }),
  );

  const message = { role: "assistant", content } as const;
  if (model.languageModel) {
    // A server that reports no usage must not run for free.
    tokens.input ||= inputTokens;
    tokens.output ||= sizeOf(message);
  }
  const costUsd = stage.costOf(tokens);
  countUsage(tokens, costUsd);
  const usage = { inputTokens: tokens.input, outputTokens: tokens.output, costUsd };
  const step: ModelStep = {
    kind: "model",
    model: modelName(model),
    message,
    ...reply,
    ...usage,
    frame,
    lastBy,
    promptedAtMs: stage.opening.atMs,
  };
  return { step, used: spendOf(stage, tokens, costUsd) };
}

function promptOf({ transcript }: RunContext, { model, link, opening, stepRoom }: Stage) {
  const fitted = fitSteps(transcript.messages(), stepRoom);
  if (!fitted) {
    throw refusal(
      "CONTEXT_EXCEEDED",
      `This run does not fit the ${windowOf(model)}-token window of ${modelName(model)}. Shorten the instruction, or use a larger window.`,
    );
  }
  const frame = createHash("sha256")
    .update(JSON.stringify([opening, fitted.removals]))
    .digest("base64url");
  const steps = fitted.messages.map((message, index) => {
    const step = transcript.steps[index];
    const isStale = link.bindsReasoning && step?.kind === "model" && step.frame !== frame;
    return isStale ? withoutReasoning(step) : message;
  });
  const inputTokens = opening.tokens + fitted.tokens + sizeOf(lastWord);
  const ahead = transcript.toolSteps().filter(({ isAhead }) => isAhead).length;
  const start = withPagesReadAhead(opening.messages, steps.slice(0, ahead));
  return { messages: [...start, ...steps.slice(ahead)], inputTokens, frame };
}

/**
 * The pages follow the instruction in its own message. They cannot be given as a tool call and its
 * result, because providers refuse a call that lacks their model's signed reasoning.
 */
function withPagesReadAhead(opening: LanguageModelV3Message[], pages: LanguageModelV3Message[]) {
  if (pages.length === 0) return opening;
  const texts = [...opening.slice(-1), ...pages].flatMap(textsOf);
  return [...opening.slice(0, -1), say("user", texts.join("\n\n"))];
}

function withoutReasoning({ message }: ModelStep): LanguageModelV3Message {
  return { ...message, content: message.content.filter(({ type }) => type !== "reasoning") };
}

function allow(run: RunContext, stage: Stage, inputTokens: number, spent: Spend): Allowance {
  const { seed, transcript } = run;
  const { price, languageModel } = stage.model;
  return allowanceFor({
    budget: seed.budget,
    usage: transcript.usage(),
    price,
    dailyLeftUsd: stage.dailyCaps.usd - spent.usd,
    dailyLeftTokens: hasTokenCap(stage.model) ? stage.dailyCaps.tokens - spent.tokens : undefined,
    shortOf: stage.clock.shortOf(),
    inputTokens: languageModel ? inputTokens : 0,
    resultTokens: languageModel ? run.observationTokens : 0,
  });
}

/** Room for a long answer, and for the reasoning before it. */
function usefulOutputTokens({ thinkingLevels }: Model, wanted: ThinkingLevel): number {
  const level = nearestThinkingLevel(wanted, thinkingLevels);
  if (level === ThinkingLevel.OFF || thinkingLevels.length === 0) return 8192;
  return level === ThinkingLevel.XHIGH || level === ThinkingLevel.MAX ? 64_000 : 32_000;
}

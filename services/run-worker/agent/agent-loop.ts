import { assertDefined } from "#api/assert-defined";
import { modelName } from "#api/model-name";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { traceStep } from "#runtime/telemetry/trace";
import { withDefaultCaps } from "#tasks/budget";
import { withNotes } from "../conversations/with-notes.ts";
import { type OwnerCatalog, windowOf } from "../models/owner-catalog.ts";
import { type ModelLink, openModel } from "../models/wire/open-model.ts";
import { checkAnswerLength } from "../models/wire/read-reply.ts";
import { limitReached } from "./budget/limits.ts";
import { onTheClock } from "./budget/on-the-clock.ts";
import { callTool } from "./call-tool.ts";
import { roomsOf } from "./context-window.ts";
import { type Stage, takeTurn } from "./model-turn.ts";
import { composeOpening, loadPast } from "./prompt.ts";
import type { Attempt, RunContext } from "./run-context.ts";
import { skipCall } from "./skip-call.ts";
import type { Answer, Toolbox } from "./tool.ts";
import type { ModelStep } from "./transcript.ts";
import { isWait, type Wait } from "./wait.ts";

/** What the agent is given, since it knows nothing of sites, projects or tasks. */
export interface Equipment {
  /** Builds an attempt's tools from its seed, or refuses with the reason that it cannot. */
  makeToolbox(run: RunContext): Promise<Toolbox>;
  /** Opens the model that has no provider behind it. */
  openBuiltinModel(run: RunContext): ModelLink;
}

/** The rest of the steps' room is for the words around the pages, and for the model's own turns. */
const aheadShare = 0.85;

/** Carries a run on from its last checkpoint, until the model answers or a tool call must wait. */
export function runAgent(
  attempt: Attempt,
  { makeToolbox, openBuiltinModel }: Equipment,
): Promise<Answer | Wait> {
  const { worker, seed } = attempt;
  return onTheClock(attempt, async (clock, signal) => {
    const [catalog, recall] = await Promise.all([
      worker.catalog.load(assertDefined(seed.caller)),
      loadPast(attempt),
    ]);
    const entry = await catalog.get(chooseModel(attempt, catalog));
    const { maxTokens, maxCostUsd } = withDefaultCaps(seed.budget);
    const { price } = entry.model;
    const affordableTokens = price?.input ? (maxCostUsd / price.input) * 1e6 : undefined;
    const rooms = roomsOf(windowOf(entry.model), maxTokens, affordableTokens);
    const run: RunContext = {
      ...attempt,
      signal,
      isLanguageModel: entry.model.languageModel,
      observationTokens: rooms.observationTokens,
      offTheClock: (waiting) => clock.pauseFor(waiting),
    };
    // On every attempt, and before any model call or pending tool call.
    const toolbox = await makeToolbox(run);
    try {
      const opening = composeOpening(run, toolbox, recall, rooms.inputTokens, entry);
      const stepRoom = rooms.inputTokens - opening.tokens;
      const aheadTokens = Math.min(rooms.aheadTokens, stepRoom * aheadShare);
      if (run.transcript.steps.length === 0)
        run.transcript.begin(await toolbox.readAhead(aheadTokens));
      return await loop(run, toolbox, {
        ...entry,
        link: entry.source
          ? await openModel(entry, worker.catalog.transport)
          : openBuiltinModel(run),
        opening,
        clock,
        dailyCaps: catalog.dailyCaps,
        stepRoom,
      });
    } finally {
      await toolbox.release();
    }
  });
}

/** The default is read once, so that a run does not change models across a wait. */
function chooseModel({ seed, transcript }: Attempt, catalog: OwnerCatalog): string {
  const { providerId, modelId } = seed;
  if (providerId && modelId) return modelName({ providerId, modelId });
  return transcript.modelSteps()[0]?.model ?? catalog.defaultName;
}

async function loop(run: RunContext, toolbox: Toolbox, stage: Stage): Promise<Answer | Wait> {
  const { transcript, signal } = run;
  for (;;) {
    const turn = transcript.modelSteps().at(-1);
    const answer = transcript.answer();
    const call = transcript.pendingCall();
    if (turn && answer !== undefined) {
      checkAnswer(turn, answer);
      const read = toolbox.readAnswer(answer);
      if ("answer" in read)
        return noted({ ...read, answer: await toolbox.editAnswer(read.answer) }, toolbox);
      await transcript.append(read);
      continue;
    }
    const settled = call ? undefined : await toolbox.settledAnswer();
    if (settled) return noted(settled, toolbox);
    signal.throwIfAborted();
    if (await transcript.storeBeginning()) run.worker.signals.send(run.seed.runId);
    if (turn?.lastBy) throw limitReached(turn.lastBy);
    const step = call
      ? (skipCall(run, call, stage.stepRoom) ?? (await callTool(run, toolbox.tools, call)))
      : await traceStep("model turn", () => takeTurn(run, stage));
    if (isWait(step)) return step;
    await transcript.append(step);
    if (call) run.worker.signals.send(run.seed.runId);
  }
}

/** A person reads Errand's own lines under the answer, and a program beside the result. */
function noted(answer: Answer, toolbox: Toolbox): Answer {
  // Links and a result's layout can make an answer many times as long as the model wrote it.
  checkAnswerLength(answer.answer);
  const notes = toolbox.notes();
  return { ...answer, answer: withNotes(answer.answer, notes), notes };
}

/** Where a limit left the model no chance to do better, that limit is the reason. */
function checkAnswer({ finish, lastBy }: ModelStep, answer: string): void {
  if (finish === "content-filter") {
    throw refusal("ANSWER_CUT", "The provider declined to answer. Reword the instruction.");
  }
  if (finish === "length") {
    throw lastBy?.match(/TOKEN|COST/)
      ? limitReached(lastBy)
      : refusal(
          "ANSWER_CUT",
          "The answer was cut off at its length limit. Ask for less, or lower the thinking level.",
        );
  }
  if (!answer.trim()) {
    throw refusal("ANSWER_EMPTY", "The model answered with nothing.", nextStep("TEST_MODEL"));
  }
}

import type { LanguageModelV3Message, LanguageModelV3ToolCallPart } from "@ai-sdk/provider";
import { create } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { type Usage, UsageSchema } from "#proto/errand/common/v1/execution";
import { defineRow, ownedColumns } from "#runtime/database/columns";
import { type Reply, type ReplyPart, textOf } from "../models/wire/read-reply.ts";
import type { Worker } from "../worker.ts";
import type { Limit } from "./budget/limits.ts";
import type { Claim } from "./claim.ts";
import { storable } from "./storable.ts";
import type { Correction, ReadAhead, ToolResult } from "./tool.ts";
import {
  inputWithoutTypedText,
  turnWithoutTypedText,
  typedArguments,
  withheld,
} from "./typed-text.ts";

export interface ModelStep extends Pick<Reply, "finish" | "malformedCalls"> {
  kind: "model";
  /** "provider/model". A run keeps the model of its first turn. */
  model: string;
  /** As the provider gave it, reasoning and signatures included, since it may demand them back. */
  message: { role: "assistant"; content: ReplyPart[] };
  inputTokens: number;
  outputTokens: number;
  /** Absent when the model has no known price. */
  costUsd?: number;
  /** Identifies what came before the run's steps in this turn's prompt, and what was left out of them. */
  frame: string;
  /** The time that its prompt gave. Later turns give the same, so that their prompts begin alike. */
  promptedAtMs?: number;
  /** Why the turn had its tools off. */
  lastBy?: Limit;
}

export interface ToolStep extends ToolResult {
  kind: "tool";
  toolCallId: string;
  toolName: string;
  /** It was sent back to the model without running, and does not count as a tool call. */
  skipped?: boolean;
  /** Errand made the call before the first turn. It does not count as a tool call either. */
  isAhead?: boolean;
  /** What it read has been taken out of its text, since its run is old. */
  isPageRemoved?: boolean;
}

export type Step = ModelStep | ToolStep | Correction;

/** What has been taken out of an ended run's steps. Each stage includes the one before. */
export const Trimming = { nothing: 0, copies: 1, pages: 2 };

export const StepRow = defineRow("Step", (p) => ({
  runId: p.uuid().primary(),
  /** Counts from 0. */
  number: p.integer().primary(),
  ...ownedColumns(),
  /** Not jsonb, which reorders keys: a provider's cache needs the same bytes on every turn. */
  content: p.json<Step>().columnType("json"),
  /** A value of `Trimming`. */
  trimmed: p.smallint(),
}));

/** A run's checkpoints: each model turn and tool result, stored before the next begins. */
export class Transcript {
  /** Calls whose typed text is in memory only, since it may be a secret. */
  private readonly uncleared = new Set<LanguageModelV3ToolCallPart>();
  /** Those of them that were denied for typing a secret, which the model may go on to repeat. */
  private readonly denied: LanguageModelV3ToolCallPart[] = [];

  /** What was read ahead, until it is stored. */
  private unstored: Step[] = [];

  private constructor(
    private readonly worker: Pick<Worker, "db" | "storeSteps">,
    private readonly claim: Claim,
    readonly steps: Step[],
  ) {}

  static async load(worker: Worker, claim: Claim): Promise<Transcript> {
    if (claim.attempt === 1) return new Transcript(worker, claim, []);
    const rows = await worker.db.find(StepRow, { runId: claim.id }, { orderBy: { number: "asc" } });
    const steps = rows.map(({ content }) => content);
    const turns = steps.filter((step) => step.kind === "model");
    // Later turns reasoned from the text that was withheld, so their prompts cannot be made again.
    const typed = turns.flatMap(callsOf).flatMap(typedArguments);
    if (typed.some(([, value]) => value === withheld)) for (const turn of turns) turn.frame = "";
    return new Transcript(worker, claim, steps);
  }

  /** Begins with what was read ahead, in memory only: a run that needs no model stores no page. */
  begin(results: ReadAhead[]): void {
    this.unstored = results.map((result) =>
      storable({ kind: "tool", toolCallId: "", isAhead: true, ...result }),
    );
    this.steps.push(...this.unstored);
  }

  /** Stores what the run began with, all or nothing. Says whether there was anything to store. */
  async storeBeginning(): Promise<boolean> {
    if (this.unstored.length === 0) return false;
    await this.worker.storeSteps(this.claim, this.unstored, 0);
    this.unstored = [];
    return true;
  }

  async append(given: Step): Promise<void> {
    const step = storable(given);
    const calls = step.kind === "model" ? callsOf(step) : [];
    for (const call of calls) if (typedArguments(call).length > 0) this.uncleared.add(call);
    const pending = this.pendingCall();
    const isDenial = step.kind === "tool" && step.failure?.reason === "ACTION_DENIED";
    if (isDenial && pending && this.uncleared.has(pending)) this.denied.push(pending);
    await this.worker.storeSteps(this.claim, [this.storedForm(step)], this.steps.length);
    this.steps.push(step);
  }

  /** Stores what the pending call types, once the browser has found that its field takes no secret. */
  async storeTypedText(): Promise<void> {
    const call = this.pendingCall();
    if (!call || !this.uncleared.delete(call)) return;
    const number = this.steps.findLastIndex(({ kind }) => kind === "model");
    const content = this.storedForm(assertDefined(this.steps[number]));
    await this.worker.db.nativeUpdate(StepRow, { runId: this.claim.id, number }, { content });
  }

  private storedForm(step: Step): Step {
    if (step.kind === "correction") return step;
    if (step.kind === "tool") {
      const call = this.pendingCall();
      const isUncleared = call && this.uncleared.has(call);
      return isUncleared ? { ...step, input: inputWithoutTypedText(call) } : step;
    }
    const calls = callsOf(step).filter((call) => this.uncleared.has(call));
    const content = turnWithoutTypedText(step.message.content, [...calls, ...this.denied]);
    return { ...step, message: { ...step.message, content } };
  }

  modelSteps(): ModelStep[] {
    return this.steps.filter((step) => step.kind === "model");
  }

  toolSteps(): ToolStep[] {
    return this.steps.filter((step) => step.kind === "tool");
  }

  /** The last turn's first tool call that has no result yet. Calls run in the order given. */
  pendingCall(): LanguageModelV3ToolCallPart | undefined {
    const last = this.steps.findLastIndex(({ kind }) => kind === "model");
    const turn = this.steps[last];
    return turn?.kind === "model" ? callsOf(turn)[this.steps.length - last - 1] : undefined;
  }

  /** The text of a last turn that called no tool. Narration beside tool calls is never the answer. */
  answer(): string | undefined {
    const last = this.steps.at(-1);
    if (last?.kind !== "model" || callsOf(last).length > 0) return undefined;
    return textOf(turnWithoutTypedText(last.message.content, this.denied));
  }

  /** The model's own words, without any secret that it was denied typing. */
  withoutSecrets(text: string): string {
    return textOf(turnWithoutTypedText([{ type: "text", text }], this.denied));
  }

  /** The URL behind every ref that the run has seen. */
  links(): Record<number, string> {
    return Object.assign({}, ...this.toolSteps().map(({ links }) => links));
  }

  /** One for each step. */
  messages(): LanguageModelV3Message[] {
    return this.steps.map((step) => {
      if (step.kind === "model") return step.message;
      if (step.kind === "correction")
        return { role: "user", content: [{ type: "text", text: step.text }] };
      const { toolCallId, toolName, text, failure } = step;
      const output = { type: failure ? "error-text" : "text", value: text } as const;
      return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
    });
  }

  usage(): Usage {
    const turns = this.modelSteps();
    return create(UsageSchema, {
      steps: turns.length,
      toolCalls: this.toolSteps().filter(({ skipped, isAhead }) => !skipped && !isAhead).length,
      inputTokens: turns.reduce((sum, turn) => sum + turn.inputTokens, 0),
      outputTokens: turns.reduce((sum, turn) => sum + turn.outputTokens, 0),
      costUsd: turns.some(({ costUsd }) => costUsd === undefined)
        ? undefined
        : turns.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0),
    });
  }
}

function callsOf(turn: ModelStep): LanguageModelV3ToolCallPart[] {
  return turn.message.content.filter((part) => part.type === "tool-call");
}

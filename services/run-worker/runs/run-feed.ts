import { create, equals } from "@bufbuild/protobuf";
import {
  type Run,
  RunSchema,
  RunStatus,
  ToolStepSchema,
  type WatchRunResponse,
} from "#proto/errand/conversation/v1/conversation_service";
import type { DraftPiece } from "../agent/draft.ts";
import type { ModelStep, Step } from "../agent/transcript.ts";
import { maxAnswerLength } from "../models/wire/read-reply.ts";

type RunEvent = WatchRunResponse["event"];
type Draft = Pick<DraftPiece, "step" | "text">;
type StoredStep = { number: number; content: Step };

/** Decides what one watcher is sent, so that it has each step once and the draft from its first word. */
export class RunFeed {
  /** The last state that was sent. */
  run: Run | undefined;
  /** The number of the first stored step that has not been read. */
  nextStep: number;
  private interrupted: Draft | undefined;
  /** The words of the last stored turn, until its first tool call has a result. */
  private narration = "";
  /** The draft as the watcher has it. */
  private sentDraft = "";
  /** Whether a step was sent after the last look at the state. */
  private hasNewStep = false;

  /** Stored steps count from 0 and sent ones from 1, since `afterStep` is 0 before the first. */
  constructor(
    afterStep: number,
    private readonly live: { writing?: Draft },
  ) {
    this.nextStep = afterStep;
  }

  /** The events that follow from a look at the database. */
  takeStored(run: Run, rows: StoredStep[], interrupted?: Draft): RunEvent[] {
    const events = this.takeSteps(rows);
    this.interrupted = interrupted;
    // A wait after a step is a new wait, even if the state looks the same.
    const isNewWait = run.wait !== undefined && this.hasNewStep;
    this.hasNewStep = false;
    const hasChanged = !this.run || isNewWait || !equals(RunSchema, this.run, run);
    this.run = run;
    return [...events, ...this.catchUp(run, hasChanged)];
  }

  /** The events of steps that more follow, so that the run's state is not yet due. */
  takeSteps(rows: StoredStep[]): RunEvent[] {
    return rows.flatMap(({ number, content }) => this.takeStep(number, content));
  }

  /** The events that follow from a change of the live draft. */
  takeDraft(): RunEvent[] {
    // Only once the run has been found is it known to be the caller's.
    return this.run ? this.catchUp(this.run, false) : [];
  }

  private takeStep(number: number, step: Step): RunEvent[] {
    const { narration } = this;
    this.nextStep = number + 1;
    this.narration =
      step.kind === "model" ? wordsOf(step).slice(0, maxAnswerLength).toWellFormed() : "";
    if (step.kind !== "tool") return [];
    this.sentDraft = "";
    this.hasNewStep = true;
    const value = create(ToolStepSchema, {
      number: number + 1,
      tool: step.toolName,
      inputJson: JSON.stringify(step.input),
      result: step.text,
      failure: step.failure,
      narration,
      pageRemoved: step.isPageRemoved,
    });
    return [{ case: "step", value }];
  }

  /** A draft that has only grown goes as text. Any other change needs the state, which replaces it. */
  private catchUp(run: Run, hasChanged: boolean): RunEvent[] {
    const { sentDraft } = this;
    const draft = this.draftOf(run);
    this.sentDraft = draft;
    if (!hasChanged && draft === sentDraft) return [];
    if (hasChanged || run.wait || !draft.startsWith(sentDraft))
      return [{ case: "run", value: { ...run, draft } }];
    return [{ case: "text", value: draft.slice(sentDraft.length) }];
  }

  private draftOf({ outcome, status }: Run): string {
    if (outcome && status !== RunStatus.CANCELLED) return "";
    const writing = (outcome && this.interrupted) || this.live.writing || this.interrupted;
    if (!writing || writing.step < this.nextStep) return this.narration;
    // Half of a surrogate pair would arrive as another character, so it waits for its other half.
    return /[\ud800-\udbff]/.test(writing.text.slice(-1))
      ? writing.text.slice(0, -1)
      : writing.text;
  }
}

function wordsOf({ message }: ModelStep): string {
  return message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

import { randomUUID } from "node:crypto";
import type { Signals } from "#runtime/events/events";
import { RunRow } from "../conversations/run-row.ts";
import type { DraftSink } from "../models/wire/draft-filter.ts";
import { maxAnswerLength } from "../models/wire/read-reply.ts";
import type { RunContext } from "./run-context.ts";

/** Some of what a model is writing, as it goes from the run's worker to the run's watchers. */
export interface DraftPiece {
  /** Pieces fit together only if they share this. A draft that starts over gets another. */
  draftId: string;
  /** The number that the model's turn will have among the stored steps. */
  step: number;
  /** How much of the draft comes before this text. */
  offset: number;
  text: string;
}

/** NATS takes a megabyte in one message, and JSON may take six bytes for a character. */
const maxPieceLength = 100_000;

const repeatKey = (runId: string) => `${runId}-repeat`;

/** Has the worker send its draft from the start, for a watcher that came late or lost a piece. */
export function askForDraft(signals: Signals, runId: string): void {
  signals.send(repeatKey(runId));
}

/** Passes a model's words on as they are written. If the run is interrupted, they are stored. */
export async function sharingDraft<Result>(
  { worker: { db, signals }, claim, transcript, signal }: RunContext,
  write: (draft: DraftSink) => Promise<Result>,
): Promise<Result> {
  const step = transcript.steps.length;
  let draftId = randomUUID();
  let draft = "";
  function send(offset: number, text: string): void {
    const piece: DraftPiece = { draftId, step, offset, text: text.slice(0, maxPieceLength) };
    signals.send(claim.id, JSON.stringify(piece));
    if (text.length > maxPieceLength) send(offset + maxPieceLength, text.slice(maxPieceLength));
  }
  const stopListening = signals.listen(repeatKey(claim.id), () => send(0, draft));
  try {
    return await write({
      add(given) {
        const text = given.slice(0, maxAnswerLength - draft.length);
        if (text) send(draft.length, text);
        draft += text;
      },
      clear() {
        if (!draft) return;
        [draftId, draft] = [randomUUID(), ""];
        send(0, "");
      },
    });
  } catch (error) {
    // PostgreSQL's JSON holds neither a NUL nor half of a surrogate pair.
    const text = draft.replaceAll("\0", "").toWellFormed();
    const { id, attempt } = claim;
    if (signal.aborted && text)
      await db.nativeUpdate(RunRow, { id, attempt }, { interruptedDraft: { step, text } });
    throw error;
  } finally {
    stopListening();
  }
}

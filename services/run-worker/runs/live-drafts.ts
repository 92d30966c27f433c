import type { Signals } from "#runtime/events/events";
import { askForDraft, type DraftPiece } from "../agent/draft.ts";

/** A whole draft is long, so it is not asked for again while the answer may be on its way. */
const betweenAsksMs = 500;

/** What a run's model is writing, put together from its pieces. It never holds text from after a gap. */
export class LiveDraft {
  writing: Omit<DraftPiece, "offset"> | undefined;
  /** Whether some of the draft may be missing. */
  hasGap = true;

  take({ draftId, step, offset, text }: DraftPiece): void {
    const known = this.writing?.draftId === draftId ? this.writing.text : "";
    this.hasGap = offset > known.length;
    const more = this.hasGap ? "" : text.slice(known.length - offset);
    this.writing = { draftId, step, text: known + more };
  }
}

/** `isStored`: the database has news. Otherwise the draft has. */
type Wake = (isStored: boolean) => void;

export type FollowDraft = ReturnType<typeof createLiveDrafts>;

/**
 * Keeps one draft for each watched run, however many watch it. Watchers are only told that it has
 * changed, so nothing piles up for one that has stopped reading.
 */
export function createLiveDrafts(signals: Signals) {
  const watched = new Map<string, ReturnType<typeof watch>>();

  function watch(runId: string) {
    const draft = new LiveDraft();
    const watchers = new Set<Wake>();
    // A signal is a piece of the draft, or is empty to say that the database has news.
    const stopListening = signals.listen(runId, (piece) => {
      if (piece) draft.take(JSON.parse(piece));
      for (const wake of watchers) wake(!piece);
    });
    return { draft, watchers, stopListening, askedAtMs: -Infinity };
  }

  return (runId: string, wake: Wake) => {
    const run = watched.get(runId) ?? watch(runId);
    watched.set(runId, run);
    run.watchers.add(wake);
    return {
      draft: run.draft,
      fillGap() {
        if (!run.draft.hasGap || performance.now() - run.askedAtMs < betweenAsksMs) return;
        run.askedAtMs = performance.now();
        askForDraft(signals, runId);
      },
      leave() {
        if (!run.watchers.delete(wake) || run.watchers.size > 0) return;
        run.stopListening();
        watched.delete(runId);
      },
    };
  };
}

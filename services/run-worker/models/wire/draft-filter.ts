import { readChannels } from "./written-channels.ts";
import { mayOpenReasoning, withoutWrittenReasoning } from "./written-reasoning.ts";

/** Where a model's words go as it writes them. */
export interface DraftSink {
  add(text: string): void;
  /** Takes back all that was added, which has turned out to be reasoning. */
  clear(): void;
}

/** Only near one of these can the verdict on a text change. */
const marker = /think|thought|reasoning>|channel|<\||assistant(?:final|commentary)/i;
const nearChars = 48;
/** A verdict reads the whole text, so a text that is full of markers is not shown to its end. */
const maxVerdictChars = 20_000_000;

/**
 * Passes a text on as it arrives, less its reasoning. Reasoning with no opening marker reads like an
 * answer until it ends, so it is held back where `isReasoning` expects it, and otherwise taken back then.
 */
export function filterDraft(sink: DraftSink, isReasoning: () => boolean): (delta: string) => void {
  let [whole, shown, tail] = ["", "", ""];
  let isPassing = false;
  let verdictChars = 0;
  return (delta) => {
    const isStart = whole.length < nearChars;
    whole += delta;
    tail = tail.slice(-nearChars) + delta;
    if (verdictChars > maxVerdictChars) return;
    if (!marker.test(tail) && (isPassing || !isStart)) {
      if (!isPassing) return;
      shown += delta;
      return sink.add(delta);
    }
    verdictChars += whole.length;
    const said = saidSoFar(whole, isReasoning());
    isPassing = said !== "" && whole.endsWith(said.slice(-1));
    if (!said.startsWith(shown)) {
      sink.clear();
      shown = "";
    }
    if (said !== shown) sink.add(said.slice(shown.length));
    shown = said;
  };
}

function saidSoFar(whole: string, isReasoning: boolean): string {
  const said = readChannels(whole)?.text ?? withoutWrittenReasoning(whole);
  return (isReasoning && said === whole) || mayOpenReasoning(said) ? "" : said;
}

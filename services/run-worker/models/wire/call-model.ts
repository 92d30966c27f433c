import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3Message, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import QuickLRU from "quick-lru";
import { estimateTokens } from "#observation/render";
import { unmarkedThinkers } from "../known-models.ts";
import { diagnose } from "./diagnose.ts";
import { type DraftSink, filterDraft } from "./draft-filter.ts";
import type { Call, ModelLink } from "./open-model.ts";
import { type Reply, readReply, sortOutText, textOf } from "./read-reply.ts";
import { beginsUnmarked } from "./written-reasoning.ts";

interface Watch {
  signal: AbortSignal;
  /** No wait is begun that would outlast this. */
  timeLeftMs(): number;
  /** Is given the text as it arrives. A call that starts over clears it first. */
  draft?: DraftSink;
  /** Is told of each try that ended after the provider had begun to answer, and so may be charged for. */
  onBrokenOff?(outputTokens: number): void;
}

const maxFailedTries = 4;
const maxBusyAnswers = 100;

const noDraft: DraftSink = { add() {}, clear() {} };

/** Whether a model's last reply began with reasoning that had no opening marker, as its next then will. */
const beganUnmarked = new QuickLRU<string, boolean>({ maxSize: 1000 });

/** Makes a call, and makes it again after trouble that may pass. */
export async function callModel(link: ModelLink, call: Call, watch: Watch): Promise<Reply> {
  const { signal, draft = noDraft } = watch;
  const triesLeft = { "a-few-times": maxFailedTries, "while-there-is-time": maxBusyAnswers };
  for (let tries = 0; ; tries++) {
    try {
      signal.throwIfAborted();
      if (link.providerId !== "builtin") return await tryProvider(link, call, watch);
      const { stream } = await link.sdk.doStream({ ...link.optionsFor(call), abortSignal: signal });
      return await readReply(
        stream,
        (event) => event.type === "text-delta" && draft.add(event.delta),
      );
    } catch (error) {
      signal.throwIfAborted();
      if (link.providerId === "builtin") throw error;
      const {
        refusal,
        retry,
        afterMs = 0,
      } = diagnose(error, { id: link.providerId, key: link.key });
      const backoffMs = Math.min(500 * 2 ** tries, 30_000) * (0.5 + Math.random() / 2);
      const waitMs = Math.max(afterMs, backoffMs);
      if (!retry || --triesLeft[retry] === 0 || waitMs >= watch.timeLeftMs()) throw refusal;
      await sleep(waitMs, undefined, { signal });
      draft.clear();
    }
  }
}

async function tryProvider(
  link: ModelLink,
  call: Call,
  { signal, draft = noDraft, onBrokenOff }: Watch,
): Promise<Reply> {
  const { providerId, sdk } = link;
  const name = `${providerId}/${sdk.modelId}`;
  let isReasoning = beganUnmarked.get(name) || unmarkedThinkers.test(sdk.modelId);
  const onText = filterDraft(draft, () => isReasoning);
  let written: string | undefined;
  try {
    const reply = await readProvider(link, call, signal, (event) => {
      // A server that gives reasoning apart leaves none in the text.
      if (event.type === "reasoning-start") isReasoning = false;
      if (event.type === "text-delta") onText(event.delta);
      if ("delta" in event) written = (written ?? "") + event.delta;
      else if (event.type === "response-metadata") written ??= "";
    });
    beganUnmarked.set(name, beginsUnmarked(textOf(reply.content)));
    return sortOutText(
      reply,
      call.tools.map(({ name }) => name),
    );
  } catch (error) {
    if (written !== undefined) onBrokenOff?.(estimateTokens(written));
    throw error;
  }
}

/** Keep-alives and empty pieces keep a connection busy, so a stall is judged by what the model writes. */
async function readProvider(
  link: ModelLink,
  call: Call,
  signal: AbortSignal,
  onEvent: (event: LanguageModelV3StreamPart) => void,
): Promise<Reply> {
  const request = new AbortController();
  const hangUp = () => request.abort();
  const stall = link.stallMs ? setTimeout(hangUp, link.stallMs) : undefined;
  signal.addEventListener("abort", hangUp);
  try {
    const { stream } = await link.sdk.doStream({
      ...link.optionsFor(call),
      abortSignal: request.signal,
    });
    return await readReply(stream, (event) => {
      if (!("delta" in event) || event.delta) stall?.refresh();
      onEvent(event);
    });
  } catch (error) {
    hangUp();
    throw error;
  } finally {
    clearTimeout(stall);
    signal.removeEventListener("abort", hangUp);
  }
}

export function say(role: "user" | "assistant", text: string): LanguageModelV3Message {
  return { role, content: [{ type: "text", text }] };
}

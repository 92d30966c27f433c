import { ConnectError } from "@connectrpc/connect";
import * as z from "zod";
import { nextStep } from "#api/next-step";
import { type Reason, refusal } from "#api/refusal";
import type { NextStep } from "#proto/errand/common/v1/failure";
import { parseJson } from "#runtime/parse-json";
import { parseRetryAfter } from "#runtime/retry-after";
import { providerWords } from "./provider-words.ts";

export interface Diagnosis {
  /** What to say if the call is not made again. */
  refusal: ConnectError;
  retry?: "while-there-is-time" | "a-few-times";
  /** The wait that the provider asked for. */
  afterMs?: number;
}

const text = z.string().catch("");

/** What the SDK's errors, the error events of a stream, and Node's network errors may hold. */
const clues = z.object({
  statusCode: z.number().optional().catch(undefined),
  code: z.union([z.string(), z.number()]).catch(""),
  type: text,
  message: text,
  responseBody: text,
  responseHeaders: z.record(z.string(), z.string()).catch({}),
});

const noConnection =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)(UNREACH|DOWN)|EADDRNOTAVAIL|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/;

/** The words of Ollama, OpenRouter, vLLM and llama.cpp. */
const noTools = /not support tools|that support tool use|enable-auto-tool-choice|requires --jinja/;

/** OpenAI's, Anthropic's and OpenRouter's. They come with 400, 402, 403 or 429, and no wait helps. */
const noCredit =
  /insufficient_quota|credit balance|spend_limit_reached|API usage limits|(Key|Budget) limit exceeded/;

/** OpenRouter's, with a 403 that is not about the key. */
const filtered = /moderation|guardrail|content_policy/i;

/** OpenAI's 429 for one call that alone is over the account's tokens a minute. */
const neverFits = /tokens must be reduced/;

/** What a failed call to a provider means, and whether to make it again. */
export function diagnose(
  error: unknown,
  { id, key }: { id: string; key?: () => string | undefined },
  now = Date.now(),
): Diagnosis {
  const chain = causesOf(error);
  const own = chain.find((cause) => cause instanceof ConnectError);
  if (own) return { refusal: own };
  const facts = chain.map((cause) => clues.parse({ ...cause }));
  // An error in the middle of a stream comes as the provider's own object, with no body around it.
  const streamed = error instanceof Error ? undefined : { error };
  const words = providerWords(parseJson(facts[0]?.responseBody ?? "") ?? streamed, key?.());
  const final = (reason: Reason, says: string, step?: NextStep) => ({
    refusal: refusal(reason, `${id} ${says}${words ? ` It said: "${words}"` : ""}`, step),
  });
  if (facts.some(({ code }) => noConnection.test(String(code)))) {
    return final("MODEL_UNREACHABLE", "cannot be reached. Check that it is running, and its URL.");
  }
  if (facts.some(({ code }) => code === "UND_ERR_RES_EXCEEDED_MAX_SIZE")) {
    return final(
      "ANSWER_CUT",
      "sent a reply that did not end. Check its server, or choose another model.",
    );
  }
  if (facts.some(({ code }) => /CERT|SSL|TLS|SIGNATURE/.test(String(code)))) {
    return final(
      "MODEL_FAILED",
      "has no trusted certificate. Check its URL, or NODE_EXTRA_CA_CERTS.",
    );
  }
  return diagnoseAnswer(facts[0] ?? clues.parse({}), final, now);
}

function diagnoseAnswer(
  { statusCode, code, type, message, responseBody, responseHeaders }: z.infer<typeof clues>,
  final: (reason: Reason, says: string, step?: NextStep) => Diagnosis,
  now: number,
): Diagnosis {
  const status = statusCode ?? (typeof code === "number" ? code : 200);
  const said = `${code} ${type} ${message} ${responseBody}`;
  const afterMs = retryAfterMs(responseHeaders, now);
  if (status === 403 && filtered.test(said)) {
    return final("MODEL_FAILED", "blocked the input by a content filter. Choose another model.");
  }
  if (status === 402 || noCredit.test(said)) {
    const spent = final(
      "MODEL_CREDIT_SPENT",
      "says that the account has no credit left, or is at its spending limit. Raise it there.",
    );
    // OpenRouter names a wait when the credit is only held by calls in flight.
    const isHeld = status === 402 && afterMs !== undefined;
    return isHeld ? { ...spent, retry: "while-there-is-time", afterMs } : spent;
  }
  if (said.includes("anthropic-workspace-id")) {
    return final(
      "MODEL_KEY_REJECTED",
      "needs a valid workspace id with this key, which is not scoped to one workspace.",
      nextStep("GIVE_WORKSPACE_ID"),
    );
  }
  // OpenAI answers 403 where the key is good, but its project may not use the model.
  if (status === 403 && said.includes("model_not_found")) {
    return final(
      "MODEL_UNAVAILABLE",
      "does not let this key use this model. Allow it there, or choose another.",
      nextStep("CHOOSE_MODEL"),
    );
  }
  if (status === 401 || status === 403) {
    return final("MODEL_KEY_REJECTED", `refused its key (HTTP ${status}). Give it a valid one.`);
  }
  if (noTools.test(said)) {
    return final(
      "MODEL_FAILED",
      "cannot call tools with this model, and the run has some. Choose another, or turn tool calling on in the server.",
      nextStep("CHOOSE_MODEL"),
    );
  }
  if (status === 404) {
    return final("MODEL_UNAVAILABLE", "does not know this model. Check its name and the URL.");
  }
  if (neverFits.test(said)) {
    return final(
      "CONTEXT_EXCEEDED",
      "allows this account fewer tokens a minute than one call needs. Raise that limit, or lower the model's window.",
      nextStep("EDIT_MODEL"),
    );
  }
  if ([429, 503, 529].includes(status) || /overloaded|rate_limit/.test(type)) {
    const busy = final(
      "MODEL_BUSY",
      "is rate-limited or overloaded for longer than can be waited. Try later.",
    );
    return { ...busy, retry: "while-there-is-time", afterMs };
  }
  if (status === 413 || /context[ _](length|size|window)|prompt is too long/i.test(said)) {
    return final(
      "CONTEXT_EXCEEDED",
      "found the input too long. Lower the model's window.",
      nextStep("EDIT_MODEL"),
    );
  }
  if (status >= 300 && status < 400) {
    return final(
      "MODEL_FAILED",
      "answered with a redirect, which is never followed. Use the final URL.",
    );
  }
  if (status >= 400 && status < 500 && status !== 408) {
    return final("MODEL_FAILED", `refused the request (HTTP ${status}).`);
  }
  const fault = status === 200 ? "stalled or broke off its answer" : `failed (HTTP ${status})`;
  return { ...final("MODEL_FAILED", `${fault}. Try later.`), retry: "a-few-times", afterMs };
}

function causesOf(error: unknown): object[] {
  if (typeof error !== "object" || error === null) return [];
  return [error, ...causesOf("cause" in error ? error.cause : undefined)];
}

/** OpenAI gives the wait in a finer header beside Retry-After. */
function retryAfterMs(headers: Record<string, string>, now: number): number | undefined {
  const exact = Number(headers["retry-after-ms"]);
  return Number.isFinite(exact) ? exact : parseRetryAfter(headers["retry-after"], now);
}

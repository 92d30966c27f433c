import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fromWord } from "#api/enum-words";
import { failureOf } from "#api/refusal";
import { ThinkingLevel, ThinkingLevelSchema } from "#proto/errand/common/v1/execution";
import { Protocol } from "#proto/errand/model/v1/model_service";
import { askModel, recordDraft } from "#test/ask-model";
import { chat, signedThought, startWireServer } from "#test/wire-server";
import { withCommand } from "#wording/next-step-commands";
import { say } from "./call-model.ts";
import { diagnose } from "./diagnose.ts";
import { textOf } from "./read-reply.ts";

const { ANTHROPIC, OPENAI, OPENAI_COMPATIBLE } = Protocol;
const tool = { type: "function", name: "look", inputSchema: { type: "object", properties: {} } };

let server;
beforeAll(async () => {
  server = await startWireServer();
});
afterAll(() => server.close());

const ask = (protocol, modelId, options) =>
  askModel(protocol, modelId, { url: server.url, ...options });

async function bodyOf(...parameters) {
  server.answer({ status: 400 });
  await ask(...parameters).catch(() => {});
  return server.requests[0].body;
}

const failure = (options) => ask(OPENAI_COMPATIBLE, "m", options).then(() => ({}), failureOf);

describe("thinking levels", () => {
  const words = ["off", "minimal", "low", "medium", "high", "xhigh", "max", "omit"];
  async function formsOf(protocol, modelId, read, levels) {
    const forms = [];
    for (const word of words) {
      const thinking = fromWord(ThinkingLevelSchema, word);
      forms.push(read(await bodyOf(protocol, modelId, { thinking, levels })) ?? "-");
    }
    return forms.join(" ");
  }

  test.each([
    ["claude-sonnet-5", "disabled low low medium high xhigh max -"],
    ["claude-sonnet-5-5", "between_tools low low medium high xhigh max -"],
    ["claude-sonnet-4-6", "disabled low low medium high max max -"],
    ["claude-opus-5-5", "low low low medium high xhigh max -"],
    ["claude-haiku-4-5", "disabled 1024 2048 8192 16000 24000 32000 -"],
  ])("reach %s as an effort or a budget", async (modelId, expected) => {
    const read = ({ thinking, output_config }) =>
      ({ adaptive: output_config?.effort, enabled: thinking?.budget_tokens })[thinking?.type] ??
      thinking?.type;
    expect(await formsOf(ANTHROPIC, modelId, read)).toBe(expected);
  });

  test.each([
    ["gpt-5.4-mini", "none low low medium high xhigh xhigh -"],
    ["gpt-5-mini", "minimal minimal low medium high high high -"],
    ["gpt-6-sol", "none low low medium high xhigh max -"],
    ["gpt-6-astra", "low low low medium high xhigh max -"],
    ["gpt-4.1", "- - - - - - - -"],
  ])("reach %s as reasoning.effort", async (modelId, expected) => {
    expect(await formsOf(OPENAI, modelId, (body) => body.reasoning?.effort)).toBe(expected);
  });

  test("reach a compatible endpoint as reasoning_effort, if its model has any", async () => {
    const { OFF, LOW, MEDIUM, HIGH } = ThinkingLevel;
    const forms = (levels) =>
      formsOf(OPENAI_COMPATIBLE, "m", (body) => body.reasoning_effort, levels);
    expect(await forms([OFF, LOW, MEDIUM, HIGH])).toBe("none low low medium high high high -");
    expect(await forms([])).toBe("- - - - - - - -");
  });

  test("are off when absent, and never take the output past its limit", async () => {
    expect((await bodyOf(ANTHROPIC, "claude-sonnet-5")).thinking).toEqual({ type: "disabled" });
    const tight = { thinking: ThinkingLevel.MAX, maxOutputTokens: 5000 };
    expect(await bodyOf(ANTHROPIC, "claude-haiku-4-5", tight)).toMatchObject({
      max_tokens: 5000,
      thinking: { budget_tokens: 2500 },
    });
  });
});

describe("a stored turn", () => {
  const stored = ({ content }) => JSON.parse(JSON.stringify({ role: "assistant", content }));
  const cache = { key: "task", messages: 1 };

  test("gives Anthropic its signature back, behind a cache mark", async () => {
    server.answer(signedThought());
    const reply = await ask(ANTHROPIC, "claude-sonnet-5");
    expect(reply.tokens).toMatchObject({ input: 100, cacheRead: 95, output: 7 });

    const prompt = [say("user", "Hi"), stored(reply), say("user", "Go on")];
    const body = await bodyOf(ANTHROPIC, "claude-sonnet-5", {
      prompt,
      cache,
      tools: [tool],
      toolsOff: true,
    });
    expect(body.messages[0].content[0].cache_control).toEqual({ type: "ephemeral" });
    expect(body.messages[1].content).toEqual([
      { type: "thinking", thinking: "Hm.", signature: "signed" },
    ]);
    expect(body.tool_choice).toEqual({ type: "none" });
  });

  test("gives OpenAI its encrypted reasoning back, and lets it store nothing", async () => {
    const item = { type: "reasoning", id: "rs_1" };
    server.answer({
      events: [
        { type: "response.output_item.added", output_index: 0, item },
        {
          type: "response.output_item.done",
          output_index: 0,
          item: { ...item, encrypted_content: "sealed" },
        },
        { type: "response.completed", response: { usage: { input_tokens: 1, output_tokens: 1 } } },
      ],
    });
    const prompt = [say("user", "Hi"), stored(await ask(OPENAI, "gpt-5.4"))];
    expect(await bodyOf(OPENAI, "gpt-5.4", { prompt, cache })).toMatchObject({
      store: false,
      include: ["reasoning.encrypted_content"],
      prompt_cache_key: "task",
      input: [{ role: "user" }, { type: "reasoning", encrypted_content: "sealed" }],
    });
  });

  /** What a compatible endpoint is sent back of a turn that it streamed as these deltas. */
  async function echoOf(...deltas) {
    const events = deltas.map((delta) => ({ choices: [{ delta }] }));
    server.answer({ events: [...events, ...chat({ content: "So." }).events] });
    const prompt = [say("user", "Hi"), stored(await ask(OPENAI_COMPATIBLE, "m"))];
    return (await bodyOf(OPENAI_COMPATIBLE, "m", { prompt })).messages[1];
  }

  test.each(["reasoning", "reasoning_content"])(
    "gives an endpoint that writes %s its thoughts back in that field alone",
    async (field) => {
      const echo = await echoOf({ [field]: "H" }, { [field]: "m." });
      expect(echo).toEqual({ role: "assistant", content: "So.", [field]: "Hm." });
    },
  );

  test("gives OpenRouter its blocks back, whole and in order", async () => {
    const text = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
    const sealed = { type: "reasoning.encrypted", data: "sealed", id: "call_0", index: 1 };
    const pieces = [
      { ...text, text: "H", signature: null },
      { ...text, text: "m." },
      { ...text, signature: "first" },
      { ...text, text: "Ah.", signature: "second" },
      sealed,
    ];
    const echo = await echoOf(...pieces.map((piece) => ({ reasoning_details: [piece] })));
    expect(echo).toEqual({
      role: "assistant",
      content: "So.",
      reasoning_details: [{ ...text, text: "Hm.", signature: "first" }, pieces[3], sealed],
    });
  });

  test("gives Gemini the signature of its tool call back", async () => {
    const extra_content = { google: { thought_signature: "signed" } };
    const call = { index: 0, id: "c", function: { name: "look", arguments: "{}" }, extra_content };
    expect((await echoOf({ tool_calls: [call] })).tool_calls).toMatchObject([{ extra_content }]);
  });
});

describe("a failing provider", () => {
  const fine = chat({ content: "Fine." });
  const half = { events: fine.events.slice(0, 1) };

  test("is asked again no sooner than its Retry-After", async () => {
    server.answer({ status: 429, headers: { "retry-after": "1" } }, { status: 529 }, fine);
    expect(textOf((await ask(OPENAI_COMPATIBLE, "m")).content)).toBe("Fine.");
    expect(server.requests[1].at - server.requests[0].at).toBeGreaterThan(950);
  });

  test("is waited for when its credit is only held by other calls", () => {
    const held = { statusCode: 402, responseHeaders: { "retry-after": "5" } };
    expect(diagnose(held, { id: "p" })).toMatchObject({
      retry: "while-there-is-time",
      afterMs: 5000,
    });
  });

  test("may give Retry-After as a date", () => {
    const responseHeaders = { "retry-after": new Date(9000).toUTCString() };
    expect(diagnose({ statusCode: 503, responseHeaders }, { id: "p" }, 2000).afterMs).toBe(7000);
  });

  test("is asked again after a broken or stalled stream, and no half answer is kept", async () => {
    server.answer(half, { ...half, hang: true }, fine);
    const draft = recordDraft();
    const reply = await ask(OPENAI_COMPATIBLE, "m", {
      overrides: { ERRAND_MODEL_STALL_SECONDS: 1 },
      draft,
    });
    expect(draft.now).toBe("Fine.");
    expect(textOf(reply.content)).toBe("Fine.");
    expect(server.requests.length).toBeGreaterThanOrEqual(3);
  });

  test.each([
    ["MODEL_KEY_REJECTED", { status: 401 }],
    ["MODEL_BUSY", { status: 429, headers: { "retry-after": "3600" } }],
    ["MODEL_CREDIT_SPENT", { status: 429 }, "insufficient_quota"],
    ["MODEL_CREDIT_SPENT", { status: 429 }, "enforced_spend_limit_reached"],
    ["MODEL_CREDIT_SPENT", { status: 400 }, "You have reached your specified API usage limits."],
    ["MODEL_CREDIT_SPENT", { status: 403 }, "Key limit exceeded"],
    ["MODEL_CREDIT_SPENT", { status: 402 }],
    ["MODEL_KEY_REJECTED", { status: 403 }],
    ["MODEL_FAILED", { status: 403 }, "content_policy_violation"],
    ["CONTEXT_EXCEEDED", { status: 429 }, "The input or output tokens must be reduced"],
    ["MODEL_UNAVAILABLE", { status: 404 }],
    ["MODEL_UNAVAILABLE", { status: 403 }, "model_not_found"],
    ["MODEL_KEY_REJECTED", { status: 400 }, "anthropic-workspace-id is required"],
    ["CONTEXT_EXCEEDED", { status: 400 }, "context_length_exceeded"],
    ["MODEL_FAILED", { status: 307, headers: { location: "/elsewhere" } }],
  ])("gives %s at once, with its own words less the key", async (expected, answer, code = "") => {
    server.answer({ ...answer, json: { error: { code, message: "No, secret." } } });
    const { reason, message } = await failure();
    expect([reason, server.requests.length]).toEqual([expected, 1]);
    expect(message).toMatch(/ It said: "No, \[removed\]."$/);
  });

  test.each([
    [
      { error: { message: "Bad key sk-proj-****abcd, see\n`docs`." } },
      "Bad key [removed], see 'docs'.",
    ],
    [
      [{ error: { message: "Use https://ada:pw@example.com" } }],
      "Use https://[removed]@example.com",
    ],
    [{ error: `token ${"a1".repeat(20)} lapsed` }, "token [removed] lapsed"],
    [{ error: { message: "word ".repeat(100) } }, `${"word ".repeat(60).slice(0, 299)}…`],
    [{ detail: "an internal server's page" }, undefined],
  ])("that answers %j is quoted as %j", async (json, expected) => {
    server.answer({ status: 400, json });
    expect(/It said: "(.*)"$/.exec((await failure()).message)?.[1]).toBe(expected);
  });

  test.each([
    [-1, 0],
    [10.5, 11],
    [1e12, 0],
  ])("that counts %d tokens still gives its answer, counted as %d", async (reported, counted) => {
    server.answer(chat({ content: "Fine.", tokens: [reported, reported] }));
    expect(await ask(OPENAI_COMPATIBLE, "m")).toMatchObject({
      content: [{ text: "Fine." }],
      tokens: { input: counted, output: counted },
    });
  });

  test("that writes too much, or without end, is cut off", async () => {
    server.answer(chat({ content: "a".repeat(200_001) }));
    expect((await failure()).message).toMatch(/limit of 200,000 characters/);
    const thought = { choices: [{ delta: { reasoning: "a".repeat(100_000) } }] };
    server.answer({ events: Array(11).fill(thought), hang: true });
    expect([(await failure()).reason, server.requests.length]).toEqual(["ANSWER_CUT", 1]);
  });

  test("says so when the model cannot call tools", async () => {
    server.answer({
      status: 400,
      json: { error: { message: "gemma3:4b does not support tools" } },
    });
    expect(withCommand(await failure())).toMatch(/cannot call tools.*--model/);
  });
});

test("reasoning that only the total counts is paid for", async () => {
  const { events } = chat({ content: "Fine.", tokens: [12, 2] });
  events[1].usage.total_tokens = 354;
  server.answer({ events });
  expect((await ask(OPENAI_COMPATIBLE, "m")).tokens).toMatchObject({ input: 12, output: 342 });
});

test("OpenAI's commentary is no part of its answer", async () => {
  const message = (phase, delta, output_index) => {
    const item = { type: "message", id: phase, phase };
    return [
      { type: "response.output_item.added", output_index, item },
      { type: "response.output_text.delta", item_id: phase, output_index, delta },
      { type: "response.output_item.done", output_index, item },
    ];
  };
  server.answer({
    events: [
      ...message("commentary", "I will look.", 0),
      ...message("final_answer", "Two posts.", 1),
      { type: "response.completed", response: { usage: { input_tokens: 1, output_tokens: 1 } } },
    ],
  });
  expect(textOf((await ask(OPENAI, "gpt-5.4")).content)).toBe("Two posts.");
});

test("Anthropic is told the workspace, and only if there is one", async () => {
  server.answer(signedThought());
  await ask(ANTHROPIC, "claude-sonnet-5", { workspaceId: "wrkspc_1" });
  await ask(ANTHROPIC, "claude-sonnet-5", { workspaceId: "" });
  const sent = server.requests.map(({ headers }) => headers["anthropic-workspace-id"]);
  expect(sent).toEqual(["wrkspc_1", undefined]);
});

describe("an owner's endpoint", () => {
  test("is dialled once the operator has admitted it, whatever the rule for loopback", async () => {
    server.answer(chat({ content: "Fine." }));
    const overrides = {
      ERRAND_MODEL_LOOPBACK: "deny",
      ERRAND_MODEL_ORIGINS: [new URL(server.url).origin],
    };
    expect([await failure({ overrides }), server.requests.length]).toEqual([{}, 1]);
  });

  test.each(["127.0.0.1", "localhost"])(
    "at %s is dialled only while loopback is allowed",
    async (host) => {
      const url = server.url.replace("127.0.0.1", host);
      server.answer(chat({ content: "Fine." }));
      const denied = await failure({ url, overrides: { ERRAND_MODEL_LOOPBACK: "deny" } });
      expect([denied.reason, server.requests]).toEqual(["ENDPOINT_NOT_ALLOWED", []]);
      expect(await failure({ url })).toEqual({});
    },
  );
});

import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { failureOf } from "#api/refusal";
import { Protocol } from "#proto/errand/model/v1/model_service";
import { askModel, providerSettings, recordDraft } from "#test/ask-model";
import { chat, startWireServer } from "#test/wire-server";
import { discoverModels } from "../discover.ts";
import { createTransport } from "./transport.ts";

const tools = [{ type: "function", name: "look", inputSchema: { type: "object" } }];

let server;
beforeAll(async () => {
  server = await startWireServer();
});
afterAll(() => server.close());

const ask = (modelId, options) =>
  askModel(Protocol.OPENAI_COMPATIBLE, modelId, { url: server.url, tools, ...options });

describe("reasoning that a server leaves in the text", () => {
  /** Streams a text three characters at a time, so that every marker is split. */
  async function stream(modelId, text, ...before) {
    const deltas = [...before, ...text.match(/.{1,3}/gs).map((content) => ({ content }))];
    const events = deltas.map((delta) => ({ choices: [{ delta }] }));
    server.answer({ events: [...events, ...chat({}).events] });
    const draft = recordDraft();
    return { draft, ...(await ask(modelId, { draft })) };
  }
  const thought = "Hm, what a lot there is to weigh here, one thing after another.";
  const answer = "Two posts, which are both of them worth reading to their very ends.";

  test.each([
    `\n<think>${thought}</think>\n\n${answer}`,
    `<|channel|>analysis<|message|>${thought}<|end|><|start|>assistant<|channel|>final<|message|>${answer}`,
    `analysis${thought}assistantfinal${answer}`,
  ])("is never in the draft of %j", async (text) => {
    const { draft, content } = await stream("m", text);
    expect([draft.ever, content]).toEqual([answer, [{ type: "text", text: answer }]]);
  });

  test("with only a closing tag is taken back the first time, and held back after that", async () => {
    const text = `${thought}\n</think>\n\n${answer}`;
    expect((await stream("new", text)).draft.now).toBe(answer);
    expect((await stream("new", text)).draft.ever).toBe(answer);
  });

  test("is expected of a family that writes only a closing tag, unless it comes apart", async () => {
    expect((await stream("QwQ-32B", `${thought}</think>${answer}`)).draft.ever).toBe(answer);
    expect((await stream("QwQ-32B", answer, { reasoning: thought })).draft.ever).toBe(answer);
  });

  test("is not seen in an answer that mentions the tags", async () => {
    const text = `Qwen wraps its reasoning in <think> and </think>, I think. ${answer}`;
    expect((await stream("m", text)).draft.ever).toBe(text);
  });

  test.each([
    '<think>Hm.</think>\n\nI look.\n<tool_call>{"name": "look"}</tool_call>',
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary<|message|>I look.<|end|><|start|>assistant<|channel|>commentary to=functions.look<|message|>{}",
  ])("is followed by a call in %j", async (text) => {
    expect(await stream("m", text)).toMatchObject({
      content: [{ text: "I look." }, { type: "tool-call", toolName: "look" }],
      malformedCalls: [],
    });
  });
});

describe("a provider that never ends is hung up on", () => {
  const filler = "a".repeat(50_000);
  const event = (delta) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`;
  const call = (index, name, input) =>
    event({ tool_calls: [{ index, id: `c${index}`, function: { name, arguments: input } }] });
  const slowly = (text) => () => sleep(50, text);

  async function failureAfter(answer, options = {}) {
    server.answer(answer);
    const { reason } = await ask("m", options).then(() => ({}), failureOf);
    await expect.poll(server.hangUps, { timeout: 10_000 }).toBe(1);
    expect(server.requests).toHaveLength(1);
    return reason;
  }

  test.each([
    ["text", () => event({ content: filler })],
    ["reasoning", () => event({ reasoning_content: filler })],
    ["reasoning in the text", (at) => event({ content: at ? filler : "<think>" })],
    ["closing tags", () => event({ content: "</think>".repeat(100) })],
    ["signed reasoning", () => event({ reasoning_details: [{ type: "x", data: filler }] })],
    ["a call's input", (at) => call(0, "look", at ? filler : '{"a": "')],
    ["calls", (at) => call(at, "look", JSON.stringify({ a: filler.slice(0, 1000) }))],
    ["one line", () => filler.repeat(10)],
    ["comments", () => `: ${filler}\n\n`],
  ])("in %s", async (_, endless) => {
    expect(await failureAfter({ events: [], endless })).toBe("ANSWER_CUT");
  });

  test.each([
    ["keep-alives", ": still here\n\n"],
    ["empty pieces", event({ content: "" })],
  ])("in %s, which count as silence", async (_, text) => {
    const options = { overrides: { ERRAND_MODEL_STALL_SECONDS: 1 }, timeLeftMs: 0 };
    expect(await failureAfter({ events: [], endless: slowly(text) }, options)).toBe("MODEL_FAILED");
  });

  test.each([
    ["fast", () => filler],
    ["slow", slowly(" ")],
  ])("in an error's %s body, and its status is told", async (_, endless) => {
    expect(await failureAfter({ status: 401, endless })).toBe("MODEL_KEY_REJECTED");
  });

  test("in its list of models", async () => {
    server.answer({ endless: () => filler });
    const source = { id: "p", url: server.url, key: () => undefined };
    const fetch = createTransport(providerSettings).fetchFor(source);
    const listing = discoverModels(source, fetch, new AbortController().signal);
    await expect(listing).rejects.toThrow(/gave no list of models/);
    await expect.poll(server.hangUps, { timeout: 10_000 }).toBe(1);
  });
});

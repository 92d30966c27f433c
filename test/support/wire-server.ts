import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

/**
 * A loopback server that records requests exactly as they were sent, and gives the answers of a
 * function: `{ status, headers, json }`, or `{ events }` for a stream, which `hang` leaves open.
 * `endless` gives raw text for each number, which is written on until it gives none or the client hangs up.
 */
export async function startWireServer() {
  const requests = [];
  let hangUps = 0;
  let respond = (_request) => ({ status: 400 });
  const server = createServer(async (incoming, response) => {
    const body = JSON.parse((await text(incoming)) || "{}");
    const request = { path: incoming.url, headers: incoming.headers, body, at: Date.now() };
    requests.push(request);
    const { status = 200, headers, json = {}, events, hang, endless } = await respond(request);
    const type = events ? "text/event-stream" : "application/json";
    response.writeHead(status, { "content-type": type, ...headers });
    response.write(
      events?.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("") ?? JSON.stringify(json),
    );
    if (endless) await pipeline(writeOn(endless), response).catch(() => hangUps++);
    else if (!hang) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    hangUps: () => hangUps,
    answerWith(responder) {
      requests.length = 0;
      hangUps = 0;
      respond = responder;
    },
    /** Gives these answers in order, and the last one from then on. */
    answer(...answers) {
      this.answerWith(() => answers[requests.length - 1] ?? answers.at(-1));
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

async function* writeOn(pieceAt) {
  for (let number = 0; ; number++) {
    const piece = await pieceAt(number);
    if (piece === undefined) return;
    yield piece;
  }
}

/** A streamed Chat Completions answer. `calls` are pairs of a tool's name and its raw input. */
export function chat({ calls = [], finish = undefined, tokens = [100, 10], ...delta }) {
  const tool_calls = calls.map(([name, input], index) => ({
    index,
    id: `call_${index}`,
    function: { name, arguments: input },
  }));
  const finish_reason = finish ?? (calls.length > 0 ? "tool_calls" : "stop");
  const usage = { prompt_tokens: tokens[0], completion_tokens: tokens[1] };
  return {
    events: [
      { choices: [{ delta: { role: "assistant", ...delta, tool_calls } }] },
      { choices: [{ delta: {}, finish_reason }], usage },
    ],
  };
}

/** A streamed Anthropic answer: a signed thought, then these whole content blocks. */
export function signedThought(...blocks) {
  const usage = { input_tokens: 5, cache_read_input_tokens: 95 };
  const block = (content_block, index, ...deltas) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  return {
    events: [
      { type: "message_start", message: { id: "m", usage } },
      ...block(
        { type: "thinking", thinking: "" },
        0,
        { type: "thinking_delta", thinking: "Hm." },
        { type: "signature_delta", signature: "signed" },
      ),
      ...blocks.flatMap(({ text, input, ...start }, index) =>
        text
          ? block({ type: "text", text: "" }, index + 1, { type: "text_delta", text })
          : block({ type: "tool_use", ...start }, index + 1, {
              type: "input_json_delta",
              partial_json: JSON.stringify(input),
            }),
      ),
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 7 } },
      { type: "message_stop" },
    ],
  };
}

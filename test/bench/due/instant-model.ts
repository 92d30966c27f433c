// A model that answers at once, in Anthropic's streamed form. It shares the machine with what is
// measured, so it does less than the tests' mock: it neither parses nor keeps a request.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const answer = "Done.";

const stream = [
  { type: "message_start", message: { id: "m", usage: { input_tokens: 100 } } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: answer } },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 10 } },
  { type: "message_stop" },
]
  .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  .join("");

export async function startInstantModel() {
  let calls = 0;
  const server = createServer(async (request, response) => {
    await text(request);
    calls++;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(stream);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    calls: () => calls,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

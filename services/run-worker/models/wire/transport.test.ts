import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { reasonOf } from "#test/errand";
import { createTransport } from "./transport.ts";

const settings = {
  ERRAND_MODEL_STALL_SECONDS: 30,
  ERRAND_MODEL_ORIGINS: [],
  ERRAND_MODEL_LOOPBACK: "allow",
};
const fetch = createTransport(settings).fetchFor({ fromEnvironment: false });

async function serve(handle, port = 0) {
  const server = createServer(handle);
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a request keeps its query, headers and body, and the answer its headers", async () => {
  const url = await serve(async (request, response) => {
    const sent = [request.url, request.headers["x-key"], ...(await request.toArray())];
    response.setHeader("x-note", ["a", "b"]).end(sent.join(" "));
  });
  const init = { method: "POST", headers: { "X-Key": "k" }, body: "héllo" };
  const response = await fetch(`${url}/v1?version=2`, init);
  expect(await response.text()).toBe("/v1?version=2 k héllo");
  expect(response.headers.get("x-note")).toBe("a,b");
});

test.each([204, 304, 307])("status %d is passed on, and nothing is followed", async (status) => {
  const url = await serve((_, response) => response.writeHead(status, { location: "/" }).end());
  expect((await fetch(url)).status).toBe(status);
});

test("a port that belongs to another protocol is refused", async () => {
  const url = await serve((_, response) => response.end(), 10_080);
  expect(await reasonOf(fetch(url))).toBe("ENDPOINT_NOT_ALLOWED");
});

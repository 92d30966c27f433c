import type { EventEmitter } from "node:events";
import type { Http2Session } from "node:http2";
import type { Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "@bufbuild/protobuf";
import type { Interceptor } from "@connectrpc/connect";
import { refusal } from "#api/refusal";

/** How long the calls under way have to finish. */
const drainMs = 5000;

const streams = new Set<AbortController>();
let draining = false;

export const isDraining = () => draining;

/** Returns a step of shutdown: take no new connection, end the streams, and let other calls finish. */
export function drainable(...servers: Server[]): () => Promise<void> {
  const sessions = new Set<Http2Session>();
  const responses = new Set<EventEmitter>();
  for (const server of servers) {
    server.on("session", (session: Http2Session) => holdWhileOpen(sessions, session));
    server.on("request", (_, response: EventEmitter) => holdWhileOpen(responses, response));
  }
  return async () => {
    draining = true;
    for (const server of servers) server.close();
    // GOAWAY, on which a gRPC client takes its next calls to another replica.
    for (const session of sessions) session.close();
    for (const stream of streams) stream.abort();
    const deadline = performance.now() + drainMs;
    do await sleep(20);
    while (responses.size > 0 && performance.now() < deadline);
  };
}

function holdWhileOpen<Item extends EventEmitter>(open: Set<Item>, item: Item): void {
  open.add(item);
  item.once("close", () => open.delete(item));
}

/** A stream would outlast any drain, so it ends at once, with the reason on which clients resume. */
export const endStreamsOnDrain: Interceptor = (next) => async (request) => {
  if (!request.stream) return next(request);
  const stream = new AbortController();
  async function* watch(messages: AsyncIterable<Message>) {
    streams.add(stream);
    try {
      if (!draining) yield* messages;
    } finally {
      streams.delete(stream);
    }
    if (draining) throw refusal("SERVICE_UNAVAILABLE", "A part of Errand is stopping. Call again.");
  }
  const signal = AbortSignal.any([request.signal, stream.signal]);
  const response = await next({ ...request, signal });
  return response.stream ? { ...response, message: watch(response.message) } : response;
};

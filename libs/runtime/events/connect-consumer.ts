import type { Runtime } from "../service.ts";
import { connectNats, queueStorageOf } from "./connection.ts";
import { consume } from "./consumer.ts";
import type { Events } from "./events.ts";

/** `connectEvents` for a service that publishes nothing, and so has no outbox or metric of one. */
export async function connectConsumer(runtime: Runtime, url: string): Promise<Events["consume"]> {
  const nats = await connectNats(runtime, url);
  runtime.onStop(() => nats.close());
  runtime.needs(() => nats.rtt().then(() => true));
  return (...parameters) => consume(runtime, nats, queueStorageOf(url), ...parameters);
}

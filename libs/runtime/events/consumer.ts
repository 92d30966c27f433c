import { create, type DescMessage, fromBinary } from "@bufbuild/protobuf";
import {
  AckPolicy,
  type Consumer,
  type JsMsg,
  type NatsConnection,
  nanos,
  RetentionPolicy,
  StorageType,
} from "nats";
import { type QueueStatus, QueueStatusSchema } from "#proto/errand/status/v1/status_service";
import { limitFaults } from "../faults.ts";
import { startLoop } from "../loop.ts";
import { validate } from "../rpc/validation.ts";
import type { Runtime } from "../service.ts";
import {
  type EventOf,
  eventSubject,
  receiptSubject,
  setAsideMark,
  type Topic,
  topics,
} from "./topics.ts";

/** An outbox sends an unconfirmed event again and again. For this long, NATS stores no further copy. */
const oneCopyMs = 60_000;

/**
 * Hands each event of a topic to `handle`, at least once, so `handle` must be idempotent.
 * An event that fails comes again later, and holds up no other. Up to `atOnce` are handled together.
 * One that keeps meeting a fault is set aside in its publisher's outbox.
 */
export function consume<T extends Topic>(
  { log, onStop, queues }: Runtime,
  nats: NatsConnection,
  storage: StorageType,
  topic: T,
  handle: (event: EventOf<T>) => Promise<unknown>,
  atOnce = 1,
  onSetAside?: (event: EventOf<T>) => Promise<void>,
): void {
  const tryOrGiveUp = limitFaults(log, `handling an event of ${topic}`);
  const { from } = topics[topic];

  async function settle(message: JsMsg): Promise<void> {
    const id = message.headers?.get("Nats-Msg-Id") ?? "";
    const event = decode(topic, message.data);
    async function take(): Promise<void> {
      if (event) await handle(event);
      else log.error({ topic }, "dropped an event that cannot be read");
      nats.publish(receiptSubject(from, topic), id);
    }
    async function setAside(): Promise<void> {
      nats.publish(receiptSubject(from, topic), setAsideMark + id);
      if (event) await onSetAside?.(event);
    }
    if (await tryOrGiveUp(id, take, setAside)) message.ack();
    else putOff(message);
  }

  const settleOrRetry = (message: JsMsg) =>
    settle(message).catch((err: unknown) => {
      log.warn({ err, topic }, "an event will be handled again");
      putOff(message);
    });

  let consumer: Consumer | undefined;
  const loop = startLoop(log, `consuming ${topic}`, async () => {
    const current = consumer ?? (await declareQueue(nats, storage, topic));
    // After a silence or an error the queue is declared again, since NATS may have lost its disk.
    consumer = undefined;
    // The client repeats a pull by itself when it reconnects, and fails it if the queue has gone.
    const message = await current.next({ expires: 30_000 });
    if (!message) return 0;
    const settling = [settleOrRetry(message)];
    const max_messages = Math.min(message.info.pending, atOnce - 1);
    if (max_messages > 0) {
      const more = await current.fetch({ max_messages, expires: 1000 });
      for await (const next of more) settling.push(settleOrRetry(next));
    }
    await Promise.all(settling);
    consumer = current;
    return 0;
  });
  queues.push(() => describeQueue(nats, topic));
  // Not awaited: the pull under way ends only with the connection, and a lost ack is harmless.
  onStop(() => void loop.stop());
}

function putOff(message: JsMsg): void {
  message.nak(Math.min(message.info.redeliveryCount, 60) * 1000);
}

export function decode<T extends Topic>(topic: T, bytes: Uint8Array): EventOf<T> | undefined {
  const schema: DescMessage = topics[topic].schema;
  try {
    const event = fromBinary(schema, bytes);
    validate(schema, event);
    return event as EventOf<T>;
  } catch {
    return undefined;
  }
}

async function declareQueue(
  nats: NatsConnection,
  storage: StorageType,
  topic: Topic,
): Promise<Consumer> {
  const manager = await nats.jetstreamManager({ checkAPI: false });
  await manager.streams.add({
    name: topic,
    subjects: [eventSubject(topic)],
    retention: RetentionPolicy.Workqueue,
    storage,
    duplicate_window: nanos(oneCopyMs),
    // A copy makes way for the next, or they would fill the memory while the consumer is away. A queue on
    // disk may be from an earlier version, and declaring it otherwise would be refused.
    max_age: storage === StorageType.Memory ? nanos(oneCopyMs) : 0,
  });
  const name = topics[topic].to;
  await manager.consumers.add(topic, {
    durable_name: name,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(10_000),
  });
  return nats.jetstream().consumers.get(topic, name);
}

async function describeQueue(nats: NatsConnection, topic: Topic): Promise<QueueStatus> {
  try {
    const manager = await nats.jetstreamManager({ checkAPI: false, timeout: 2000 });
    const info = await manager.consumers.info(topic, topics[topic].to);
    return create(QueueStatusSchema, {
      topic,
      waiting: info.num_pending,
      unacknowledged: info.num_ack_pending,
      redelivered: info.num_redelivered,
    });
  } catch (error) {
    return create(QueueStatusSchema, { topic, fault: String(error) });
  }
}

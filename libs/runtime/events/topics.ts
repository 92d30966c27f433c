import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import {
  ConversationsDeletedSchema,
  NoticesForwardedSchema,
  NoticesRaisedSchema,
  RunsEndedSchema,
  RunsReadySchema,
  SignedInSchema,
} from "#proto/errand/event/v1/event";
import type { ServiceName } from "../service-names.ts";

/** Every event, with its one publisher and one consumer. Each topic is a JetStream work queue. */
export const topics = {
  occurrences: { from: "scheduler", to: "run-worker", schema: RunsReadySchema },
  notices: { from: "scheduler", to: "run-worker", schema: NoticesRaisedSchema },
  admissions: { from: "consent", to: "run-worker", schema: RunsReadySchema },
  waits: { from: "consent", to: "run-worker", schema: NoticesRaisedSchema },
  deletions: { from: "consent", to: "run-worker", schema: ConversationsDeletedSchema },
  "sign-ins": { from: "browser", to: "run-worker", schema: SignedInSchema },
  "sign-ins-for-tasks": { from: "browser", to: "scheduler", schema: SignedInSchema },
  outcomes: { from: "run-worker", to: "scheduler", schema: RunsEndedSchema },
  "notices-for-channels": { from: "run-worker", to: "messenger", schema: NoticesForwardedSchema },
  "waits-for-channels": { from: "consent", to: "messenger", schema: NoticesRaisedSchema },
  "deletions-for-channels": {
    from: "consent",
    to: "messenger",
    schema: ConversationsDeletedSchema,
  },
} as const satisfies Record<string, { from: ServiceName; to: ServiceName; schema: DescMessage }>;

export type Topic = keyof typeof topics;
export type EventSchema<T extends Topic> = (typeof topics)[T]["schema"];
export type EventOf<T extends Topic> = MessageShape<EventSchema<T>>;

/** A work queue has one consumer, so an event that two services need is also put on a second topic. */
const copies: Partial<Record<Topic, Topic[]>> = {
  "sign-ins": ["sign-ins-for-tasks"],
  waits: ["waits-for-channels"],
  deletions: ["deletions-for-channels"],
};

/** Every topic that gets an event which is emitted on this one. */
export const withCopies = (topic: Topic) => [topic, ...(copies[topic] ?? [])];

/** A receipt is an event's id. With this before it, it says that the consumer has given the event up. */
export const setAsideMark = "set aside ";

export const eventSubject = (topic: string) => `event.${topic}`;
export const receiptSubject = (publisher: ServiceName, topic: string) =>
  `receipt.${publisher}.${topic}`;
export const signalSubject = (service: ServiceName, key: string) => `signal.${service}.${key}`;
export const inboxPrefix = (service: ServiceName) => `inbox.${service}`;

/**
 * An acknowledgement's subject ends in five numbers. From NATS 2.14 on, the flag `js_ack_fc_v2` puts a
 * domain and an account's hash before the stream, and allows more at the end. The two forms differ in
 * length, so neither pattern can match another stream's subject in the other form.
 */
const ackSubjects = (stream: string, consumer: string) => [
  `$JS.ACK.${stream}.${consumer}.*.*.*.*.*`,
  `$JS.ACK.*.*.${stream}.${consumer}.*.*.*.*.>`,
];

/** What a service's NATS user may do: no more than its rows of the table need. */
export function natsPermissions(service: ServiceName): { publish: string[]; subscribe: string[] } {
  const publish = Object.entries(topics).flatMap(([topic, { from, to }]) => {
    if (from === service) return [eventSubject(topic)];
    if (to !== service) return [];
    return [
      receiptSubject(from, topic),
      `$JS.API.STREAM.CREATE.${topic}`,
      `$JS.API.CONSUMER.*.${topic}.>`,
      `$JS.API.CONSUMER.DURABLE.CREATE.${topic}.*`,
      `$JS.API.CONSUMER.MSG.NEXT.${topic}.*`,
      ...ackSubjects(topic, to),
    ];
  });
  const own = service === "run-worker" ? [signalSubject(service, "*")] : [];
  return {
    publish: [...publish, ...own],
    subscribe: [`${inboxPrefix(service)}.>`, receiptSubject(service, "*"), ...own],
  };
}

import { randomUUID } from "node:crypto";
import { create, type DescMessage, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { NatsConnection } from "nats";
import { batched } from "../batched.ts";
import type { Database } from "../database/database.ts";
import { fragment, sql } from "../database/sql.ts";
import type { Runtime } from "../service.ts";
import { decode } from "./consumer.ts";
import {
  type EventOf,
  type EventSchema,
  eventSubject,
  receiptSubject,
  setAsideMark,
  type Topic,
  topics,
  withCopies,
} from "./topics.ts";
import "./metrics.ts";

export type Emit = <T extends Topic>(topic: T, event: MessageInitShape<EventSchema<T>>) => void;

/** Runs `work` in a transaction. What it emits commits with it, and is published afterwards. */
export type Commit = <Result>(
  work: (tx: Database, emit: Emit) => Promise<Result>,
) => Promise<Result>;

interface Entry {
  id: string;
  topic: string;
  payload: Buffer;
}

type OnSetAside = (topic: Topic, event: EventOf<Topic>) => Promise<void>;

/** For the status of a service that publishes. */
export const outboxBacklog = {
  unsent_events: "outbox",
  overdue_events: "outbox where created_at < now() - interval '1 minute'",
};

/**
 * A row of a topic that this version lacks is left for a version that has it, and the status counts it
 * as overdue. NATS would only refuse it.
 */
const isToBeSent = fragment`isfinite(resend_at) and topic = any(${Object.keys(topics)}::text[])`;

const resendBatch = 100;
const resendMs = 2000;
/** With an empty outbox, the only thing to find is what another replica left when it died. */
const emptyRestMs = 15_000;

/**
 * An event stays in the outbox until its consumer sends a receipt, and is published again until
 * then. So whatever NATS loses, its whole disk included, arrives later. One that its consumer gives up
 * is set aside: it stays, where the status counts it, and is published again when this service next starts.
 */
export function startOutbox(
  runtime: Runtime,
  nats: NatsConnection,
  onSetAside: OnSetAside,
): Commit {
  const { db, log } = runtime;
  const stream = nats.jetstream();
  const publish = ({ id, topic, payload }: Entry) =>
    stream
      .publish(eventSubject(topic), payload, { msgID: id })
      .catch((err: unknown) => log.warn({ err, topic }, "an event will be published again"));

  recordReceipts(runtime, nats, onSetAside);
  let isStarting = true;
  const resending = runtime.loop("resending events", async () => {
    if (isStarting) await sql(db)`update outbox set resend_at = now() where resend_at = 'infinity'`;
    isStarting = false;
    const entries = await claimUnreceipted(db);
    await Promise.all(entries.map(publish));
    if (entries.length === resendBatch) return 0;
    const waiting = await sql(db)`select from outbox where ${isToBeSent} limit 1`;
    return waiting.length > 0 ? resendMs : emptyRestMs;
  });
  let isReminderSet = false;
  function lookSoon(): void {
    if (isReminderSet) return;
    isReminderSet = true;
    setTimeout(() => {
      isReminderSet = false;
      resending.wake();
    }, resendMs);
  }

  return async (work) => {
    const entries: Entry[] = [];
    const result = await db.transactional(async (tx) => {
      const done = await work(tx, (topic, event) =>
        entries.push(...withCopies(topic).map((each) => entryOf(each, event))),
      );
      await insertEntries(tx, entries);
      return done;
    });
    for (const entry of entries) void publish(entry);
    if (entries.length > 0) lookSoon();
    return result;
  };
}

function recordReceipts(
  { db, log, name }: Runtime,
  nats: NatsConnection,
  onSetAside: OnSetAside,
): void {
  const forget = batched(500, async (ids: string[]) => {
    await sql(db)`delete from outbox where id = any(${ids}::uuid[])`;
  });
  async function setAside(id: string): Promise<void> {
    const [entry] = await sql<{ topic: Topic; payload: Buffer }>(db)`
      update outbox set resend_at = 'infinity' where id = ${id} and isfinite(resend_at)
      returning topic, payload`;
    const event = entry && decode(entry.topic, entry.payload);
    if (event) await onSetAside(entry.topic, event);
  }
  nats.subscribe(receiptSubject(name, "*"), {
    callback(_, receipt) {
      const text = receipt.string();
      const recording = text.startsWith(setAsideMark)
        ? setAside(text.slice(setAsideMark.length))
        : forget(text);
      recording.catch((err: unknown) => log.warn({ err }, "a receipt was not recorded"));
    },
  });
}

function entryOf(topic: Topic, event: MessageInitShape<DescMessage>): Entry {
  const schema: DescMessage = topics[topic].schema;
  const payload = Buffer.from(toBinary(schema, create(schema, event)));
  return { id: randomUUID(), topic, payload };
}

async function insertEntries(tx: Database, entries: Entry[]): Promise<void> {
  if (entries.length === 0) return;
  await sql(tx)`
    insert into outbox (id, topic, payload)
    select * from unnest(
      ${entries.map(({ id }) => id)}::uuid[],
      ${entries.map(({ topic }) => topic)}::text[],
      ${entries.map(({ payload }) => payload)}::bytea[])`;
}

/**
 * The wait before the next try grows with the event's age, up to half a minute. One that is longer
 * was set before the clock went back.
 */
function claimUnreceipted(db: Database): Promise<Entry[]> {
  return sql<Entry>(db)`
    update outbox set created_at = least(created_at, now()),
      resend_at = now() + least(greatest(now() - created_at, interval '2 seconds'), interval '30 seconds')
    where id in (
      select id from outbox
      where ${isToBeSent} and resend_at not between now() and now() + interval '1 minute'
      order by created_at limit ${resendBatch} for update skip locked)
    returning id, topic, payload`;
}

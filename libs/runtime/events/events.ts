import type { Database } from "../database/database.ts";
import type { Runtime } from "../service.ts";
import { nothingOverdue } from "../working.ts";
import { connectNats, queueStorageOf } from "./connection.ts";
import { consume } from "./consumer.ts";
import { type Commit, type Emit, startOutbox } from "./outbox.ts";
import { type EventOf, signalSubject, type Topic } from "./topics.ts";

/** Messages among one service's replicas. They are not stored, and may be lost. */
export interface Signals {
  send(key: string, text?: string): void;
  /** Returns the way to stop listening. */
  listen(key: string, receive: (text: string) => void): () => void;
}

export interface Events {
  commit: Commit;
  signals: Signals;
  consume<T extends Topic>(
    topic: T,
    handle: (event: EventOf<T>) => Promise<unknown>,
    atOnce?: number,
  ): void;
}

/** Is told, in a transaction, of each event that this service publishes or consumes which has been set aside. */
type OnSetAside = (tx: Database, emit: Emit, topic: Topic, event: EventOf<Topic>) => Promise<void>;

/** Connects to NATS, and keeps reconnecting for as long as the service runs. */
export async function connectEvents(
  runtime: Runtime,
  url: string,
  onSetAside?: OnSetAside,
): Promise<Events> {
  const nats = await connectNats(runtime, url);
  runtime.onStop(() => nats.close());
  runtime.needs(() => nats.rtt().then(() => true));
  runtime.needs(
    nothingOverdue(runtime.db, "outbox where created_at < now() - interval '5 minutes'"),
  );
  async function tell(topic: Topic, event: EventOf<Topic>): Promise<void> {
    if (!onSetAside) return;
    await commit((tx, emit) => onSetAside(tx, emit, topic, event)).catch((err: unknown) =>
      runtime.log.error({ err, topic }, "could not tell of an event that was set aside"),
    );
  }
  const commit = startOutbox(runtime, nats, tell);
  // Each write to the socket wakes the server, so the signals of one turn of the event loop share one.
  const unsent: { key: string; text?: string }[] = [];
  function sendAll(): void {
    for (const { key, text } of unsent.splice(0))
      if (!nats.isClosed()) nats.publish(signalSubject(runtime.name, key), text);
  }
  return {
    commit,
    signals: {
      send(key, text) {
        if (unsent.push({ key, text }) === 1) setImmediate(sendAll);
      },
      listen(key, receive) {
        const subscription = nats.subscribe(signalSubject(runtime.name, key), {
          callback: (_, message) => receive(message.string()),
        });
        return () => subscription.unsubscribe();
      },
    },
    consume: (topic, handle, atOnce) =>
      consume(runtime, nats, queueStorageOf(url), topic, handle, atOnce, (event) =>
        tell(topic, event),
      ),
  };
}

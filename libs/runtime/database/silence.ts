import type { Socket } from "node:net";
import type { Client } from "pg";

/** Longer than any statement takes, and than an idle transaction may hold a lock. */
const silenceMs = 30_000;

/**
 * Ends a connection on which a statement gets no answer: the pool would wait for ever on a server
 * that has vanished. The driver's own `query_timeout` would hand the stuck connection back to the pool.
 */
export function limitSilence(client: Client & { readyForQuery: boolean }, done: () => void): void {
  const socket = client.connection.stream as Socket;
  socket.setTimeout(silenceMs).on("timeout", () => {
    if (!client.readyForQuery) socket.destroy();
  });
  done();
}

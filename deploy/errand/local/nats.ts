import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect } from "node:net";
import type { Home } from "#cli/home";
import { natsPermissions } from "#runtime/events/topics";
import { type ServiceName, serviceNames } from "#runtime/service-names";
import type { Daemon } from "./child.ts";
import { keptSecret, writePrivate } from "./prepare-home.ts";

/**
 * The queues are kept in memory, since the outboxes in PostgreSQL hold every event. A store on disk
 * can be damaged by a power loss, and NATS switches JetStream off for good when it finds the disk full.
 */
export function natsUrl(home: Home, port: number, service: ServiceName): string {
  return `nats://${service}:${keptSecret(home, `nats-${service}`)}@127.0.0.1:${port}?storage=memory`;
}

/** A private JetStream, with a user for each service that has a topic. */
export function prepareNats(home: Home, program: string, port: number): Daemon {
  // An earlier version kept its queues there, and they would stand in the way of those in memory.
  rmSync(home.path("nats"), { recursive: true, force: true });
  const users = serviceNames
    .map((user) => ({ user, permissions: natsPermissions(user) }))
    .filter(({ permissions }) => permissions.publish.length > 0)
    .map((entry) => ({ ...entry, password: keptSecret(home, `nats-${entry.user}`) }));
  const config = {
    listen: `127.0.0.1:${port}`,
    jetstream: { store_dir: home.path("nats") },
    authorization: { users },
  };
  const file = home.secretFile("nats.json");
  writePrivate(file, JSON.stringify(config, null, 2));
  return {
    name: "nats",
    command: [program, "--config", file],
    isHealthy() {
      const socket = connect(port, "127.0.0.1");
      return once(socket, "connect")
        .then(
          () => true,
          () => false,
        )
        .finally(() => socket.destroy());
    },
  };
}

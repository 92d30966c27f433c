import { isIP } from "node:net";
import { type ConnectionOptions, connect, type NatsConnection, StorageType } from "nats";
import { refusal } from "#api/refusal";
import type { Runtime } from "../service.ts";
import { waitFor } from "../wait-for.ts";
import { inboxPrefix } from "./topics.ts";

/** Waits for NATS, and keeps reconnecting afterwards. */
export async function connectNats(
  { name, log }: Pick<Runtime, "name" | "log">,
  url: string,
): Promise<NatsConnection> {
  const options = {
    ...readNatsUrl(url),
    name,
    inboxPrefix: inboxPrefix(name),
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    // A connection that has fallen silent is given up after three of these. The default is two minutes.
    pingInterval: 5000,
    // Otherwise two refusals in a row, as while passwords are changed, end the reconnecting for good.
    ignoreAuthErrorAbort: true,
    noAsyncTraces: true,
  };
  // The client's own waiting would hide the cause, such as a certificate that is not trusted.
  const nats = await waitFor(log, "NATS", () => connect(options));
  void logRefusals(log, nats);
  return nats;
}

/** Nobody waits for the answer to an acknowledgement or a receipt, so its refusal would go unseen. */
async function logRefusals(log: Runtime["log"], nats: NatsConnection): Promise<void> {
  for await (const { permissionContext } of nats.status()) {
    if (!permissionContext) continue;
    log.error(permissionContext, "NATS refused a subject: give it this version's permissions");
  }
}

/** `tls://` demands TLS, and verifies the server against the file in `?ca=` or the public authorities. */
function readNatsUrl(url: string): ConnectionOptions {
  const { protocol, host, hostname, username, password, searchParams } = new URL(url);
  const { ca, storage = "file", ...unknown } = Object.fromEntries(searchParams);
  const hasTls = protocol === "tls:";
  if (Object.keys(unknown).length > 0 || !(hasTls || (protocol === "nats:" && !ca))) {
    throw refusal(
      "SETTING_INVALID",
      "Correct ERRAND_NATS_URL: expected nats://…, tls://… or tls://…?ca=FILE.",
    );
  }
  if (storage !== "file" && storage !== "memory") {
    throw refusal("SETTING_INVALID", "Correct ERRAND_NATS_URL: storage must be file or memory.");
  }
  // The client passes these on to Node, which would otherwise check an address against "localhost".
  const tls = { caFile: ca, host: hostname, servername: isIP(hostname) ? undefined : hostname };
  return {
    servers: host,
    user: decodeURIComponent(username),
    pass: decodeURIComponent(password),
    tls: hasTls ? tls : undefined,
    // Its own look-up knows no search domains, which a cluster's names need.
    resolve: false,
  };
}

/** With `?storage=memory`, NATS keeps the queues in memory. What it loses, the outboxes send again. */
export function queueStorageOf(url: string): StorageType {
  const isInMemory = new URL(url).searchParams.get("storage") === "memory";
  return isInMemory ? StorageType.Memory : StorageType.File;
}

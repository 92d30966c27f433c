import { createSecureServer, type Http2ServerRequest, type Http2Session } from "node:http2";
import type { TLSSocket } from "node:tls";
import { type ConnectRouter, createContextKey, createContextValues } from "@connectrpc/connect";
import { refusal, refusalOf } from "#api/refusal";
import { listen } from "../listen.ts";
import type { Runtime } from "../service.ts";
import { certificateName, serviceNames } from "../service-names.ts";
import { usingSetting } from "../settings.ts";
import { joinTrace } from "../telemetry/calls.ts";
import { callerKey, readCaller } from "./caller.ts";
import { mayCall } from "./caller-table.ts";
import { drainable } from "./drain.ts";
import { type Call, createHandler } from "./handler.ts";
import { followTls, type Tls } from "./tls.ts";

const peerKey = createContextKey("");

/**
 * In megabytes. One connection carries all of a peer's calls, and Node refuses new ones once 10 MB wait
 * to be sent on it, which a few long lists or stalled streams reach.
 */
const maxSessionMemory = 1000;

/** Serves the other services over mutual TLS, by the caller table. */
export async function serveInternal(
  runtime: Runtime,
  tls: Tls,
  address: string,
  routes: (router: ConnectRouter) => void,
): Promise<void> {
  const handler = createHandler({
    log: runtime.log,
    routes,
    isWorking: runtime.isWorking,
    interceptors: [joinTrace],
    // The services are on one machine or one cluster, where compressing costs more than it saves.
    compressMinBytes: Number.POSITIVE_INFINITY,
    contextValues: (request) =>
      createContextValues().set(peerKey, peerOf(request as Http2ServerRequest)),
    admit: (call) => admit(runtime, call),
  });
  const strict = { minVersion: "TLSv1.3", requestCert: true, rejectUnauthorized: true } as const;
  const server = createSecureServer({ ...tls, ...strict, maxSessionMemory }, handler);
  followTls(
    tls,
    (renewed) => {
      server.setSecureContext({ ...renewed, ...strict });
      runtime.log.info("using a new certificate");
    },
    (err) => runtime.log.error({ err }, "keeping the last good certificate"),
  );
  runtime.onStop(drainable(server));
  await usingSetting("ERRAND_LISTEN", () => listen(server, address));
}

/** A connection keeps its certificate, so that is read once. */
const peers = new WeakMap<Http2Session, string>();

function peerOf({ stream: { session } }: Http2ServerRequest): string {
  if (!session?.socket) return "";
  const peer = peers.get(session) ?? identify(session.socket as TLSSocket);
  peers.set(session, peer);
  return peer;
}

function identify(socket: TLSSocket): string {
  const certificate = socket.getPeerX509Certificate();
  const exact = { wildcards: false, subject: "never" } as const;
  const identities = [...serviceNames, "operator"] as const;
  return identities.find((name) => certificate?.checkHost(certificateName(name), exact)) ?? "";
}

function admit({ name, directory }: Runtime, { method, header, contextValues }: Call): void {
  const peer = contextValues.get(peerKey);
  if (!mayCall(peer, name, method)) {
    throw refusal("CALLER_NOT_ALLOWED", `${peer || "This identity"} may not call ${method.name}.`);
  }
  // Only the gateway authenticates people, so only its word on a caller is taken.
  const caller = peer === "gateway" ? readCaller(header) : undefined;
  const failure = caller && directory().check(caller);
  if (failure) throw refusalOf(failure);
  contextValues.set(callerKey, caller);
}

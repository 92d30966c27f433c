import { once } from "node:events";
import { create, type DescMethod, fromBinary, toBinary } from "@bufbuild/protobuf";
import { ConnectError, type Transport } from "@connectrpc/connect";
import { findTrailerError } from "@connectrpc/connect/protocol-grpc";
import {
  type ChannelCredentials,
  Client,
  connectivityState,
  Metadata,
  type ServiceError,
} from "@grpc/grpc-js";
import { certificateName, type ServiceName } from "../service-names.ts";
import { traceParent } from "../telemetry/trace.ts";
import { followCredentials } from "./credentials.ts";
import { keepalive, skipPingsAfterGoaway } from "./keepalive.ts";
import { defaultDeadlineMs, maxMessageBytes } from "./limits.ts";
import { replicasAt } from "./replicas.ts";
import type { Tls } from "./tls.ts";

/**
 * Connect transports carried on grpc-js channels, which bring the round-robin balancing and
 * reconnection that Connect lacks. There is one channel for each peer and address.
 */
export function createChannels(tls: Tls) {
  skipPingsAfterGoaway();
  const { credentials, stop } = followCredentials(tls);
  const channels = new Map<string, Client>();
  return {
    transport(peer: ServiceName, address: string): Transport {
      const key = `${peer} ${address}`;
      const channel = channels.get(key) ?? openChannel(credentials, peer, address);
      channels.set(key, channel);
      return transportOn(channel);
    },
    close() {
      stop();
      for (const channel of channels.values()) channel.close();
    },
  };
}

function openChannel(credentials: ChannelCredentials, peer: ServiceName, address: string): Client {
  return new Client(replicasAt(address), credentials, {
    // Whatever the address, the certificate must be that of the service that we mean to call.
    "grpc.ssl_target_name_override": certificateName(peer),
    "grpc.service_config": JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
    "grpc.initial_reconnect_backoff_ms": 50,
    "grpc.max_reconnect_backoff_ms": 500,
    ...keepalive,
    // A channel to one replica outlives it, and dials its address until it goes idle.
    "grpc.client_idle_timeout_ms": 300_000,
    "grpc.max_receive_message_length": maxMessageBytes,
    "grpc.enable_channelz": 0,
    "grpc.enable_http_proxy": 0,
  });
}

function transportOn(channel: Client): Transport {
  return {
    async unary(method, signal, timeoutMs, header, input) {
      await reconnection(channel);
      const message = toBinary(method.input, create(method.input, input));
      const options = { deadline: Date.now() + (timeoutMs ?? defaultDeadlineMs) };
      return new Promise((resolve, reject) => {
        const call = channel.makeUnaryRequest(
          pathOf(method),
          Buffer.from,
          (bytes) => fromBinary(method.output, bytes),
          message,
          toMetadata(header),
          options,
          (error, reply) => {
            queueMicrotask(() => unlink());
            if (error || !reply) reject(toConnectError(error));
            else resolve({ ...envelope(method), stream: false, message: reply });
          },
        );
        const unlink = cancelOnAbort(call, signal);
      });
    },

    async stream(method, signal, timeoutMs, header, input) {
      await reconnection(channel);
      const call = channel.makeBidiStreamRequest(
        pathOf(method),
        Buffer.from,
        (bytes) => fromBinary(method.output, bytes),
        toMetadata(header),
        { deadline: timeoutMs === undefined ? undefined : Date.now() + timeoutMs },
      );
      // Errors reach the reader below. Without a listener, one that comes after it has left is fatal.
      call.on("error", () => {});
      readOneAhead(call);
      const unlink = cancelOnAbort(call, signal);
      const ended = new AbortController();
      call.on("status", () => ended.abort());
      async function send() {
        for await (const part of input) {
          // A file is read only as fast as the peer takes it.
          const hasRoom = call.write(toBinary(method.input, create(method.input, part)));
          if (!hasRoom) await once(call, "drain", { signal: ended.signal });
        }
        call.end();
      }
      async function* receive() {
        try {
          yield* call;
        } catch (error) {
          throw toConnectError(error);
        } finally {
          unlink();
          call.cancel();
        }
      }
      send().catch(() => call.cancel());
      return { ...envelope(method), stream: true, message: receive() };
    },
  };
}

/** grpc-js has no option for this, and would keep 16 messages of any size for a reader that has stalled. */
function readOneAhead(call: object): void {
  (call as { _readableState: { highWaterMark: number } })._readableState.highWaterMark = 1;
}

/** A peer that has just restarted is back within the longest backoff, so a call waits that long before it fails. */
function reconnection(channel: Client): Promise<unknown> | undefined {
  if (channel.getChannel().getConnectivityState(true) === connectivityState.READY) return undefined;
  return new Promise((resolve) => channel.waitForReady(Date.now() + 1000, resolve));
}

function pathOf(method: DescMethod): string {
  return `/${method.parent.typeName}/${method.name}`;
}

function envelope<Method extends DescMethod>(method: Method) {
  return { service: method.parent, method, header: new Headers(), trailer: new Headers() };
}

function toMetadata(header: HeadersInit | undefined): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of new Headers(header)) metadata.set(name, value);
  const parent = traceParent();
  if (parent) metadata.set("traceparent", parent);
  return metadata;
}

function cancelOnAbort(call: { cancel(): void }, signal: AbortSignal | undefined): () => void {
  const cancel = () => call.cancel();
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  return () => signal?.removeEventListener("abort", cancel);
}

/** The binary status holds the details, and the message without grpc-js's escaping. */
function toConnectError(error: unknown): ConnectError {
  const { code, details, metadata } = error as ServiceError;
  const name = "grpc-status-details-bin";
  const [status] = metadata?.get(name) ?? [];
  const decoded = status && findTrailerError(new Headers({ [name]: status.toString("base64") }));
  return decoded || new ConnectError(details, code as number);
}

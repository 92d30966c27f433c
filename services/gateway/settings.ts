import * as z from "zod";
import { address, serviceSettings } from "#runtime/settings";

export const gatewaySettings = serviceSettings.extend({
  /** The public API over HTTP/1.1: JSON, Connect and gRPC-Web. */
  ERRAND_HTTP_LISTEN: address,
  /** The public API over gRPC. Cleartext HTTP/2 cannot share a port with HTTP/1.1. */
  ERRAND_GRPC_LISTEN: address,
  /** Where the console is reached from other machines. Links use it, and origin checks admit it. */
  ERRAND_PUBLIC_URL: z
    .string()
    .regex(/^https?:\/\/[^/?#@]+\/?$/, "expected an origin such as https://errand.example")
    .pipe(z.url())
    .transform((text) => new URL(text).origin)
    .optional(),
  /** The rate limit for each token, at each replica. */
  ERRAND_TOKEN_CALLS_PER_MINUTE: z.coerce.number().int().positive().default(12_000),
  /** What the console says above every screen. `errand up` sets it where confinement does not hold. */
  ERRAND_CONFINEMENT_WARNING: z.string().optional(),
  /** A monitor's URL, which gets a GET at each interval while all of Errand works. Treat it as a secret. */
  ERRAND_HEARTBEAT_URL: z
    .url({ protocol: /^https?$/, error: "expected an https:// or http:// URL" })
    .optional(),
  /** That interval. */
  ERRAND_HEARTBEAT_SECONDS: z.coerce.number().int().min(1).max(86_400).default(60),
  /** The scheduler's host:port. */
  ERRAND_SCHEDULER_ADDRESS: address,
  /** The messenger's host:port. */
  ERRAND_MESSENGER_ADDRESS: address,
  /** The consent service's host:port. */
  ERRAND_CONSENT_ADDRESS: address,
  /** The run-worker's host:port. */
  ERRAND_RUN_WORKER_ADDRESS: address,
  /** The browser service's host:port. */
  ERRAND_BROWSER_ADDRESS: address,
  /** The first owner's token, of 32 characters or more. */
  ERRAND_BOOTSTRAP_TOKEN: z.string().min(32),
  /** Whose the bootstrap token is, as tenant/principal. */
  ERRAND_BOOTSTRAP_OWNER: z.string().regex(/^[^/]+\/[^/]+$/, "expected tenant/principal"),
});

export type GatewaySettings = z.output<typeof gatewaySettings>;

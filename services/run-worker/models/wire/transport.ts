import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import type { Dispatcher, RequestInit } from "undici";
import { refusal } from "#api/refusal";
import { explainRefusal, judgeHost } from "#runtime/egress/address-rule";
import { endpointOf } from "#runtime/egress/network";
import type { ProviderSettings } from "../settings.ts";

export type Transport = ReturnType<typeof createTransport>;

/** The longest real reply is 64,000 tokens, each in an event of some 300 bytes. */
const maxStreamBytes = 32 * 2 ** 20;
const errorBody = { bytes: 64 * 1024, ms: 2000 };

/** HTTP to providers: kept-alive connections, no redirects, and a limit on silence and on size. */
export function createTransport(settings: ProviderSettings) {
  let client: ReturnType<typeof createClient> | undefined;
  const stallMs = Math.round(settings.ERRAND_MODEL_STALL_SECONDS * 1000);
  return {
    stallMs,

    /** Refuses an owner's URL early. Each connection is checked again, so a failed look-up can pass. */
    async check(text: string): Promise<void> {
      const url = new URL(text);
      checkHost(url, await resolve(endpointOf(url).name).catch(() => []), settings);
    },

    /** The operator's URLs are trusted. An owner's are held to the address rule. */
    fetchFor({ fromEnvironment }: { fromEnvironment: boolean }): typeof fetch {
      return async (input, init) => {
        const url = new URL(String(input));
        // An address in the URL is dialled with no look-up.
        const { name } = endpointOf(url);
        if (!fromEnvironment && isIP(name)) checkHost(url, [name], settings);
        client ??= createClient(settings, stallMs);
        const { fetch, trusted, guarded } = await client;
        const dispatcher: Dispatcher = fromEnvironment ? trusted : guarded;
        const options = { ...(init as RequestInit), dispatcher, redirect: "manual" } as const;
        const response = (await fetch(url, options)) as unknown as Response;
        if (response.ok) return response;
        // An error is told by its status, whether or not its body ever ends.
        const { status, headers } = response;
        return new Response((await readStart(response, errorBody)) || null, { status, headers });
      };
    },
  };
}

/** As much of a body as comes within these limits. The rest is not waited for. */
export async function readStart(
  { body }: Response,
  most: { bytes: number; ms: number },
): Promise<string> {
  if (!body) return "";
  const reader = body.getReader();
  const leave = () => reader.cancel().catch(() => {});
  const timer = setTimeout(leave, most.ms);
  const chunks: Uint8Array[] = [];
  for (let bytes = 0; bytes < most.bytes; ) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (!value) break;
    chunks.push(value);
    bytes += value.length;
  }
  clearTimeout(timer);
  await leave();
  return Buffer.concat(chunks).subarray(0, most.bytes).toString();
}

async function createClient(settings: ProviderSettings, stallMs: number) {
  const { Agent, Pool, fetch } = (await import("undici")).default;
  const limits = { headersTimeout: stallMs, bodyTimeout: stallMs, maxResponseSize: maxStreamBytes };
  const factory = (origin: string | URL) =>
    new Pool(origin, {
      ...limits,
      autoSelectFamily: true,
      connect: { lookup: checkedLookup(new URL(origin), settings) },
    });
  return { fetch, trusted: new Agent(limits), guarded: new Agent({ factory }) };
}

/** The socket dials the very addresses that were checked, so a second answer from DNS changes nothing. */
function checkedLookup(url: URL, settings: ProviderSettings): LookupFunction {
  return (host, _options, done) => {
    resolve(host)
      .then((found) => checkHost(url, found, settings))
      .then(
        (allowed) =>
          done(
            null,
            allowed.map((address) => ({ address, family: isIP(address) })),
          ),
        (error) => done(error, []),
      );
  };
}

async function resolve(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

/** Returns the addresses that may be dialled, or refuses. */
function checkHost(url: URL, resolved: string[], settings: ProviderSettings): string[] {
  const ruling = judgeHost(url, resolved, {
    admitted: settings.ERRAND_MODEL_ORIGINS.includes(url.origin),
    loopback: settings.ERRAND_MODEL_LOOPBACK === "allow",
  });
  if (ruling.verdict === "allowed") return ruling.addresses;
  const howToAdmit = "An operator can admit it in ERRAND_MODEL_ORIGINS.";
  throw refusal("ENDPOINT_NOT_ALLOWED", explainRefusal(url.origin, ruling, howToAdmit));
}

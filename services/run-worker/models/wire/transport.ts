import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import type { Readable } from "node:stream";
import type { Dispatcher } from "undici";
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
        const { trusted, guarded, otherProtocolsPorts } = await client;
        if (otherProtocolsPorts.has(url.port)) {
          throw refusal(
            "ENDPOINT_NOT_ALLOWED",
            `Port ${url.port} belongs to another protocol than HTTP. Use another.`,
          );
        }
        const response = await send(fromEnvironment ? trusted : guarded, url, init ?? {});
        if (response.ok) return response;
        // An error is told by its status, whether or not its body ever ends.
        const { status, headers } = response;
        return new Response((await readStart(response, errorBody)) || null, { status, headers });
      };
    },
  };
}

/** These statuses have no body, and a `Response` refuses one. */
const bodiless = [204, 205, 304];

/** What `fetch` does for a request with a body of text and no redirects, at a fraction of its cost. */
async function send(dispatcher: Dispatcher, url: URL, init: RequestInit): Promise<Response> {
  const { statusCode, headers, body } = await dispatcher.request({
    origin: url.origin,
    path: url.pathname + url.search,
    method: (init.method ?? "GET") as Dispatcher.HttpMethod,
    headers: {
      accept: "*/*",
      "accept-encoding": "identity",
      "user-agent": "errand",
      ...Object.fromEntries(new Headers(init.headers)),
    },
    body: init.body as string | undefined,
    signal: init.signal,
  });
  const pairs = Object.entries(headers).map(([name, value]) => [name, String(value)]);
  const stream = bodiless.includes(statusCode) ? null : streamOf(body);
  return new Response(stream, { status: statusCode, headers: Object.fromEntries(pairs) });
}

function streamOf(body: Readable): ReadableStream<Uint8Array> {
  // An error that comes between two reads is thrown by the next, and must not end the process.
  const chunks = body.on("error", () => {})[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void body.destroy(),
  });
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
  const { Agent, Pool } = (await import("undici")).default;
  // @ts-expect-error undici has no types for the Fetch standard's list of blocked ports.
  const constants = await import("undici/lib/web/fetch/constants.js");
  const otherProtocolsPorts: Set<string> = constants.default.badPortsSet;
  const limits = { headersTimeout: stallMs, bodyTimeout: stallMs, maxResponseSize: maxStreamBytes };
  const factory = (origin: string | URL) =>
    new Pool(origin, {
      ...limits,
      autoSelectFamily: true,
      connect: { lookup: checkedLookup(new URL(origin), settings) },
    });
  return { otherProtocolsPorts, trusted: new Agent(limits), guarded: new Agent({ factory }) };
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

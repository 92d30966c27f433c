// Connect refuses a message that is malformed or too large before any interceptor runs, and has no
// hook for that. So the reason is put into the response that it has already made.
import { Code, ConnectError, type ConnectRouter } from "@connectrpc/connect";
import {
  createAsyncIterable,
  readAllBytes,
  type UniversalServerRequest,
  type UniversalServerResponse,
} from "@connectrpc/connect/protocol";
import { errorFromJsonBytes, errorToJsonBytes } from "@connectrpc/connect/protocol-connect";
import { findTrailerError, setTrailerStatus } from "@connectrpc/connect/protocol-grpc";
import { refusal } from "#api/refusal";
import { maxMessageBytes } from "./limits.ts";

/** The refusal for one of Connect's own errors in reading a message, or nothing for any other error. */
export function explainUnreadable(error: unknown): ConnectError | undefined {
  if (!(error instanceof ConnectError) || error.details.length > 0) return undefined;
  if (error.code === Code.ResourceExhausted) {
    const limit = `${maxMessageBytes / 2 ** 20} MiB`;
    return refusal("MESSAGE_TOO_LARGE", `A message holds ${limit} at most. Send or ask for less.`);
  }
  if (
    error.code === Code.InvalidArgument ||
    /^(parse binary|decompression failed)/.test(error.rawMessage)
  ) {
    return refusal("INVALID_REQUEST", `Correct the request: ${error.rawMessage}.`);
  }
  return undefined;
}

/** Covers unary calls over JSON, Connect and gRPC. A stream is read within the interceptors. */
export function routeUnreadable({ handlers }: ConnectRouter): void {
  for (const [index, handler] of handlers.entries()) {
    if (handler.method.methodKind !== "unary") continue;
    const explaining = async (request: UniversalServerRequest) => amend(await handler(request));
    handlers[index] = Object.assign(explaining, handler);
  }
}

async function amend(response: UniversalServerResponse): Promise<UniversalServerResponse> {
  const { status, header, body, trailer } = response;
  if (!body || !header) return response;
  if (trailer) return { ...response, body: amendTrailer(body, trailer) };
  if (status === 200 || header.has("content-encoding")) return response;

  const bytes = await readAllBytes(body, Number.MAX_SAFE_INTEGER);
  const refused = explainUnreadable(errorFromJsonBytes(bytes, undefined, new ConnectError("")));
  if (!refused) return { ...response, body: createAsyncIterable([bytes]) };
  const amended = errorToJsonBytes(refused, undefined);
  header.set("content-length", String(amended.length));
  return { status: status === 429 ? status : 400, header, body: createAsyncIterable([amended]) };
}

async function* amendTrailer(body: AsyncIterable<Uint8Array>, trailer: Headers) {
  yield* body;
  const refused = explainUnreadable(findTrailerError(trailer));
  if (refused) setTrailerStatus(trailer, refused);
}

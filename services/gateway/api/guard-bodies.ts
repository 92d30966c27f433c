import type { ConnectRouter } from "@connectrpc/connect";
import type { UniversalServerRequest } from "@connectrpc/connect/protocol";
import { failureOf, refusalOf } from "#api/refusal";

const strangerBytes = 16 * 1024;
const encodingHeaders = ["content-encoding", "connect-content-encoding", "grpc-encoding"];

/**
 * Connect reads and parses a whole message before any interceptor sees the call. This stops reading
 * a large one unless its sender is known. A compressed one of any size may be large.
 */
export function guardBodies(
  { handlers }: ConnectRouter,
  authenticate: (header: Headers) => Promise<unknown>,
): void {
  async function* guard({ body, header }: UniversalServerRequest) {
    const isPlain = encodingHeaders.every(
      (name) => (header.get(name) ?? "identity") === "identity",
    );
    const allowed = isPlain ? strangerBytes : 0;
    let size = 0;
    for await (const chunk of body as AsyncIterable<Uint8Array>) {
      const wasSmall = size <= allowed;
      size += chunk.length;
      if (wasSmall && size > allowed) {
        await authenticate(header).catch((error) => Promise.reject(refusalOf(failureOf(error))));
      }
      yield chunk;
    }
  }
  for (const [index, handler] of handlers.entries()) {
    const guarded = (request: UniversalServerRequest) =>
      handler({ ...request, body: guard(request) });
    handlers[index] = Object.assign(guarded, handler);
  }
}

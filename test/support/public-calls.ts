import { Readable } from "node:stream";
import { hasOption } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { failureOf } from "#api/refusal";
import { access } from "#proto/errand/common/v1/caller";
import { answered } from "./tenant-cases.ts";

export const publicMethods = Object.values(
  import.meta.glob("../../libs/api/gen/**/*.ts", { eager: true }),
)
  .flatMap(Object.values)
  .flatMap((one) => (one.kind === "service" ? one.methods : []))
  .filter((method) => hasOption(method, access));

/** Makes a call with a token. Of a stream, it takes the first message. */
export async function attempt(errand, secret, method, request, timeoutMs) {
  const transport = createConnectTransport({ baseUrl: errand.info.url, httpVersion: "1.1" });
  const options = { headers: { authorization: `Bearer ${secret}` }, timeoutMs };
  const input = method.methodKind === "client_streaming" ? Readable.from([request]) : request;
  const result = createClient(method.parent, transport)[method.localName](input, options);
  return (result[Symbol.asyncIterator]?.().next() ?? result).then(
    (response) => ({ reason: answered, response }),
    (error) => failureOf(error),
  );
}

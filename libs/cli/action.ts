import { Code, ConnectError } from "@connectrpc/connect";
import type { Command } from "commander";
import { failure, failureOf } from "#api/refusal";
import type { Failure } from "#proto/errand/common/v1/failure";
import { withCommand } from "#wording/next-step-commands";
import { printable } from "#wording/printable";
import { notRunning } from "./open-client.ts";
import type { Output } from "./output.ts";

/** Wraps a command's handler: prints what it returns as text or JSON. */
export function action<Parameters extends unknown[]>(
  handler: (...parameters: Parameters) => Promise<Output | undefined>,
) {
  return async function (this: Command, ...parameters: Parameters): Promise<void> {
    const output = await handler(...parameters);
    if (output) print(output, this.optsWithGlobals().json);
  };
}

export function print(output: Output, asJson: boolean): void {
  console.log(asJson ? JSON.stringify(output.json, null, 2) : printable(output.text));
  if (output.failed) process.exitCode = 1;
}

/** One line with the reason and the next step, and no stack trace. */
export function printError(error: unknown, asJson: boolean): void {
  const { reason, message } = explain(error);
  if (asJson) console.log(JSON.stringify({ error: { reason, message } }, null, 2));
  console.error(printable(`errand: ${message} (${reason})`));
  process.exitCode = 1;
}

/**
 * An error as the terminal tells it, with its next step as a command in the message. An error with no
 * reason arose on this side, where its text is the user's own to see.
 */
export function explain(error: unknown): Failure {
  const { code, details, rawMessage, cause } = ConnectError.from(error);
  if (details.length > 0) {
    const refused = failureOf(error);
    return { ...refused, message: withCommand(refused), nextStep: undefined };
  }
  if (code === Code.Unavailable || isBrokenConnection(cause)) return failureOf(notRunning());
  if (code === Code.Unimplemented) {
    return failure(
      "SETTING_INVALID",
      "The server does not know this call. Check ERRAND_URL, or restart Errand if you have upgraded it.",
    );
  }
  if (code === Code.ResourceExhausted)
    return failure("INVALID_REQUEST", "The request is past the limit of 4 MiB.");
  return failure("INTERNAL", rawMessage);
}

/** The other end hung up, or does not speak HTTP/1.1, as the gRPC port does not. */
function isBrokenConnection(cause: unknown): boolean {
  return (
    cause instanceof Error && "code" in cause && /^(EPIPE|ECONNRESET|HPE_)/.test(String(cause.code))
  );
}

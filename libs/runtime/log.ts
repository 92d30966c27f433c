import { type DestinationStream, type Logger, pino } from "pino";
import { failureOf } from "#api/refusal";
import { logOutput } from "./log-output.ts";
import { currentRunId } from "./telemetry/trace.ts";

export type Log = Logger;

const warnLevel = 40;
const quietMs = 60_000;

/** JSON lines on standard output. The very same trouble is logged once a minute, so an outage is no flood. */
export function createLog(service: string, destination: DestinationStream = logOutput(1)): Log {
  const recent = new Set<string>();
  return pino(
    {
      base: { service },
      mixin: () => ({ runId: currentRunId() }),
      serializers: { err: describeError },
      hooks: {
        logMethod(parameters, write, level) {
          if (level >= warnLevel) {
            const key = JSON.stringify([currentRunId(), parameters], keyPart);
            if (recent.has(key)) return;
            recent.add(key);
            setTimeout(() => recent.delete(key), quietMs).unref();
          }
          write.apply(this, parameters);
        },
      },
    },
    destination,
  );
}

function keyPart(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const original = this[name];
  if (original instanceof Error) return messageOf(original);
  return name === "err" || typeof value === "bigint" ? String(value) : value;
}

/** Ends the process. The launcher shows the user a refusal that it finds in the last line. */
export function crash(log: Log, err: unknown): never {
  const { reason, message } = failureOf(err);
  log.fatal(
    { err, refusal: reason === "INTERNAL" ? undefined : { reason, message } },
    "stopping on an error",
  );
  process.exit(1);
}

/**
 * Only the kind, message and stack. Libraries hang whole requests, queries and headers on their
 * errors, and those hold secrets.
 */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  return {
    type: error.name,
    message: messageOf(error),
    stack: error.stack?.split("\n").filter((line) => line.startsWith("    at ")),
  };
}

/** A failed query's message is `statement - cause`, and the ORM writes its values into the statement. */
function messageOf(error: Error): string {
  const [start] = /^\s*(select|insert|update|delete|with)\s[^']{0,120}/.exec(error.message) ?? [];
  if (!start) return error.message;
  const detail = "detail" in error ? `\n - detail: ${error.detail}` : "";
  return `${start.trim()}… - ${error.message.replace(detail, "").split(" - ").at(-1)}`;
}

import type { DescMessage, DescMethod, Message } from "@bufbuild/protobuf";
import {
  ConnectError,
  type ConnectRouter,
  type ContextValues,
  type Interceptor,
} from "@connectrpc/connect";
import { type ConnectNodeAdapterOptions, connectNodeAdapter } from "@connectrpc/connect-node";
import { fieldProblemsOf, withFieldProblems } from "#api/field-problems";
import { failureOf, refusalOf } from "#api/refusal";
import { Health } from "#proto/grpc/health/v1/health";
import { explainDatabaseError } from "../database/errors.ts";
import type { Log } from "../log.ts";
import { countRefusal } from "../telemetry/calls.ts";
import { endStreamsOnDrain } from "./drain.ts";
import { routeHealth } from "./health.ts";
import { maxMessageBytes } from "./limits.ts";
import { routeReflection } from "./reflection.ts";
import { explainUnreadable, routeUnreadable } from "./unreadable.ts";
import { validate } from "./validation.ts";

export interface Call {
  method: DescMethod;
  header: Headers;
  contextValues: ContextValues;
}

interface HandlerOptions
  extends Pick<
    ConnectNodeAdapterOptions,
    "compressMinBytes" | "contextValues" | "fallback" | "interceptors"
  > {
  log: Log;
  routes(router: ConnectRouter): void;
  isWorking?(): Promise<boolean>;
  /** Throws to refuse a call. Health and reflection are not put to it. */
  admit(call: Call): void | Promise<void>;
}

/** A Node request handler with what every server shares: limits, validation, reasons, health, reflection. */
export function createHandler({ log, routes, admit, isWorking, ...options }: HandlerOptions) {
  return connectNodeAdapter({
    ...options,
    readMaxBytes: maxMessageBytes,
    writeMaxBytes: maxMessageBytes,
    // A misspelt field would otherwise be dropped without a word.
    jsonOptions: { ignoreUnknownFields: false },
    // Each would be kept as an object, and a message can hold two million.
    binaryOptions: { readUnknownFields: false },
    interceptors: [...(options.interceptors ?? []), ...checksOfCalls(log, admit)],
    routes(router) {
      routes(router);
      routeUnreadable(router);
      routeHealth(router, isWorking);
      routeReflection(router);
    },
  });
}

/** What every call passes, whether it comes over the network or from the server's own process. */
export function checksOfCalls(log: Log, admit: HandlerOptions["admit"]): Interceptor[] {
  return [giveReasons(log), endStreamsOnDrain, admitAndValidate(admit)];
}

function admitAndValidate(admit: HandlerOptions["admit"]): Interceptor {
  return (next) => async (request) => {
    if (!request.service.typeName.startsWith("grpc.")) await admit(request);
    if (request.stream) {
      return next({ ...request, message: validateEach(request.method.input, request.message) });
    }
    validate(request.method.input, request.message);
    return next(request);
  };
}

async function* validateEach(schema: DescMessage, messages: AsyncIterable<Message>) {
  try {
    for await (const message of messages) {
      validate(schema, message);
      yield message;
    }
  } catch (error) {
    throw explainUnreadable(error) ?? error;
  }
}

/** Every error leaves as a refusal with a reason. The cause of an unexpected one stays in the log. */
function giveReasons(log: Log): Interceptor {
  return (next) => async (request) => {
    // Probes go by the health protocol's own codes.
    if (request.service === Health) return next(request);
    const refuse = (err: unknown): never => {
      const failure = explainDatabaseError(err) ?? failureOf(err);
      if (failure.reason === "INTERNAL")
        log.error({ err, rpc: request.method.name }, "call failed");
      countRefusal({ reason: failure.reason });
      const refused = withFieldProblems(refusalOf(failure), fieldProblemsOf(err));
      const retryAfter = ConnectError.from(err).metadata.get("retry-after");
      if (retryAfter) refused.metadata.set("retry-after", retryAfter);
      throw refused;
    };
    async function* guard(messages: AsyncIterable<Message>) {
      try {
        yield* messages;
      } catch (error) {
        refuse(error);
      }
    }
    const response = await next(request).catch(refuse);
    return response.stream ? { ...response, message: guard(response.message) } : response;
  };
}

import { create, getOption } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { type Failure, FailureSchema, type NextStep } from "#proto/errand/common/v1/failure";
import { type ActingReasonJson, ActingReasonSchema } from "#proto/errand/reason/v1/acting";
import { type BrowserReasonJson, BrowserReasonSchema } from "#proto/errand/reason/v1/browser";
import { type ChannelReasonJson, ChannelReasonSchema } from "#proto/errand/reason/v1/channel";
import { code } from "#proto/errand/reason/v1/code";
import { type CommonReasonJson, CommonReasonSchema } from "#proto/errand/reason/v1/common";
import { type ConsentReasonJson, ConsentReasonSchema } from "#proto/errand/reason/v1/consent";
import { type InstallReasonJson, InstallReasonSchema } from "#proto/errand/reason/v1/install";
import { type LiveViewReasonJson, LiveViewReasonSchema } from "#proto/errand/reason/v1/live_view";
import { type ModelReasonJson, ModelReasonSchema } from "#proto/errand/reason/v1/model";
import { type ProjectReasonJson, ProjectReasonSchema } from "#proto/errand/reason/v1/project";
import { type ReaderReasonJson, ReaderReasonSchema } from "#proto/errand/reason/v1/reader";
import { type RunReasonJson, RunReasonSchema } from "#proto/errand/reason/v1/run";
import { type SiteReasonJson, SiteReasonSchema } from "#proto/errand/reason/v1/site";
import { type TaskReasonJson, TaskReasonSchema } from "#proto/errand/reason/v1/task";
import { type TokenReasonJson, TokenReasonSchema } from "#proto/errand/reason/v1/token";
import { ErrorInfoSchema } from "#proto/google/rpc/error_details";
import { stepFromMetadata, stepToMetadata } from "./next-step.ts";

export type Reason =
  | ActingReasonJson
  | BrowserReasonJson
  | ChannelReasonJson
  | CommonReasonJson
  | ConsentReasonJson
  | InstallReasonJson
  | ModelReasonJson
  | ProjectReasonJson
  | LiveViewReasonJson
  | ReaderReasonJson
  | RunReasonJson
  | SiteReasonJson
  | TaskReasonJson
  | TokenReasonJson;

const codes = new Map<string, number>(
  [
    ActingReasonSchema,
    BrowserReasonSchema,
    ChannelReasonSchema,
    CommonReasonSchema,
    ConsentReasonSchema,
    InstallReasonSchema,
    ModelReasonSchema,
    ProjectReasonSchema,
    LiveViewReasonSchema,
    ReaderReasonSchema,
    RunReasonSchema,
    SiteReasonSchema,
    TaskReasonSchema,
    TokenReasonSchema,
  ].flatMap(({ values }) => values.map((value) => [value.name, getOption(value, code)])),
);

export const isReason = (name: string): name is Reason => codes.has(name);

/** A failure as data. The message gives the cause, and never holds a secret. A service's message names no command. */
export function failure(reason: Reason, message: string, nextStep?: NextStep): Failure {
  return create(FailureSchema, { reason, message, nextStep });
}

/** A failure as an error that keeps its reason and next step across any number of RPC hops. */
export function refusal(reason: Reason, message: string, nextStep?: NextStep): ConnectError {
  return refusalOf(failure(reason, message, nextStep));
}

export function refusalOf({ reason, message, nextStep }: Failure): ConnectError {
  return new ConnectError(
    abridge(message),
    codes.get(reason) || Code.FailedPrecondition,
    undefined,
    [
      {
        desc: ErrorInfoSchema,
        value: { reason, domain: "errand", metadata: stepToMetadata(nextStep) },
      },
    ],
  );
}

/** A message may quote a value of any size, and travels in a header. Its cause and advice are at its ends. */
function abridge(message: string): string {
  if (message.length <= 2000) return message;
  return `${message.slice(0, 1000)}…${message.slice(-999)}`.toWellFormed();
}

/** What any error means to a user. Only a refusal's own text is passed on: others may hold anything. */
export function failureOf(error: unknown): Failure {
  const cause = ConnectError.from(error);
  const [info] = cause.findDetails(ErrorInfoSchema);
  if (info) {
    const nextStep = stepFromMetadata(info.metadata);
    return create(FailureSchema, { reason: info.reason, message: cause.rawMessage, nextStep });
  }
  return [Code.Unavailable, Code.DeadlineExceeded, Code.Canceled].includes(cause.code)
    ? failure("SERVICE_UNAVAILABLE", "A part of Errand did not answer. Try again in a moment.")
    : failure("INTERNAL", "Errand hit a fault of its own. Its logs have the cause.");
}

export function hasReason(error: unknown, ...reasons: Reason[]): boolean {
  const { reason } = failureOf(error);
  return reasons.some((candidate) => candidate === reason);
}

/** For `.catch`: turns refusals with these reasons into `undefined`, and rethrows all else. */
export function tolerate(...reasons: Reason[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasReason(error, ...reasons)) throw error;
  };
}

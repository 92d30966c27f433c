// A run with several sites goes on without one that is down or signed out, and says so.

import { create } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { refusalOf } from "#api/refusal";
import {
  type Failure,
  type MissingSource,
  MissingSourceSchema,
} from "#proto/errand/common/v1/failure";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import type { Site } from "#proto/errand/site/v1/site_service";
import { isMendedBySignIn } from "#tasks/outside-trouble";
import { refusedResult } from "../../agent/call-tool.ts";
import type { ReadAhead } from "../../agent/tool.ts";
import type { ToolStep } from "../../agent/transcript.ts";
import { causeInWords } from "../cause-in-words.ts";
import { asMarkdown } from "./acting/follow-evidence.ts";

interface MissingMemo {
  missing?: { siteId: string; siteName: string };
}

/** The model gets only the reason, since the message may quote a page that it is not to be given. */
export function missingStep({ id, name }: Site, failure: Failure): ReadAhead {
  const memo: MissingMemo = { missing: { siteId: id, siteName: name } };
  const text = `The site ${name} could not be read (${failure.reason}). Errand tells the owner so.`;
  return { toolName: "read_site", input: { site: name }, ...refusedResult(failure), text, memo };
}

export function missingSourcesOf(steps: ToolStep[]): MissingSource[] {
  return steps.flatMap(({ memo, failure }) => {
    const { missing } = (memo ?? {}) as MissingMemo;
    return missing ? create(MissingSourceSchema, { ...missing, failure }) : [];
  });
}

export function describeMissing({ siteName, failure }: MissingSource): string {
  const { reason } = assertDefined(failure);
  const trouble = isMendedBySignIn({ reason })
    ? "needs a new sign-in"
    : `could not be read: ${causeInWords(reason)}`;
  return `Missing from this briefing: ${asMarkdown(siteName)}, which ${trouble}.`;
}

/** A run that has read none of its sources fails, with the first one's reason. */
export function checkAnyWasRead({ browserProfileIds }: Seed, steps: ToolStep[]): void {
  const missing = missingSourcesOf(steps);
  if (missing.length < browserProfileIds.length) return;
  const first = assertDefined(missing[0]);
  const failure = assertDefined(first.failure);
  const all = missing.map((one) => `${one.siteName} (${one.failure?.reason})`).join(", ");
  const message = `None of the task's sites could be read: ${all}. ${first.siteName}: ${failure.message}`;
  throw refusalOf({ ...failure, message });
}

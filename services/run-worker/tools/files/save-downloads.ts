import { fromJson, toJson } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { failureOf, hasReason } from "#api/refusal";
import {
  type HeldFile,
  type HeldFileJson,
  HeldFileSchema,
  type StartedDownload,
} from "#proto/errand/browser/v1/file_service";
import type { AcquireLeaseResponse } from "#proto/errand/browser/v1/lease_service";
import type { Failure } from "#proto/errand/common/v1/failure";
import { Verdict } from "#proto/errand/consent/v1/authority_service";
import { describeSize } from "#wording/file-size";
import type { RunContext } from "../../agent/run-context.ts";
import type { ToolResult } from "../../agent/tool.ts";
import { approvalWait, type Wait } from "../../agent/wait.ts";
import { plainName } from "./file-name.ts";
import { fileFailures, folderOrDefault, storeFile } from "./store-file.ts";
import { takeFile } from "./take-file.ts";
import type { DownloadMemo } from "./unsaved.ts";
import {
  findKeptCall,
  keepCall,
  keepChunks,
  keptChunks,
  type Unfinished,
  WaitingChunkRow,
} from "./waiting-downloads.ts";

function noteFailure({ lines, reasons }: Unfinished, { reason, message }: Failure): void {
  lines.push(`A download was not saved. ${reason}: ${message}`);
  reasons.push(reason);
}

/** The id under which a call keeps what it downloaded before a page's confirm() made it wait. */
const earlyIdOf = (callId: string) => `${callId}/early`;

async function gather(run: RunContext, callId: string, downloads: StartedDownload[]) {
  const early = await findKeptCall(run, earlyIdOf(callId));
  const call: Unfinished = early ?? { result: { text: "" }, lines: [], reasons: [], files: [] };
  for (const { file, failure } of downloads) {
    if (file) call.files.push(toJson(HeldFileSchema, file) as HeldFileJson);
    if (failure) noteFailure(call, failure);
  }
  return { call, held: downloads.flatMap(({ file }) => file ?? []) };
}

/** A run has one open question, so the files of a plan that must wait are saved once it has ended. */
export async function keepDownloads(
  run: RunContext,
  lease: AcquireLeaseResponse,
  callId: string,
  downloads: StartedDownload[],
): Promise<void> {
  if (downloads.length === 0) return;
  const { call, held } = await gather(run, callId, downloads);
  for (const file of held) await keepChunks(run, file.id, takeFile(run, lease, file));
  await keepCall(run, earlyIdOf(callId), call);
}

/** Saves the files that an action downloaded, each as a write that consent decides, and adds them to its result. */
export async function saveDownloads(
  run: RunContext,
  lease: AcquireLeaseResponse,
  callId: string,
  downloads: StartedDownload[],
  { result, folder }: Pick<Unfinished, "result" | "folder">,
): Promise<ToolResult | Wait> {
  const { call, held } = await gather(run, callId, downloads);
  if (call.files.length + call.lines.length === 0) return result;
  call.result = result;
  call.folder = folder;
  await settleFiles(run, callId, call, (file) =>
    held.some(({ id }) => id === file.id) ? takeFile(run, lease, file) : keptChunks(run, file.id),
  );
  if (call.files.length === 0) return finish(call);
  for (const file of held.slice(-call.files.length))
    await keepChunks(run, file.id, takeFile(run, lease, file));
  await keepCall(run, callId, call);
  return approvalWait;
}

/** Goes on with a call whose files have waited for the owner. Undefined for any other call. */
export async function resumeDownloads(run: RunContext, callId: string) {
  const call = await findKeptCall(run, callId);
  if (!call) return undefined;
  await settleFiles(run, callId, call, ({ id }) => keptChunks(run, id));
  await keepCall(run, callId, call);
  if (call.files.length > 0) return approvalWait;
  await run.worker.db.nativeDelete(WaitingChunkRow, { runId: run.seed.runId });
  return finish(call);
}

/** Turns the call's files into lines, until the owner must be asked about one. */
async function settleFiles(
  run: RunContext,
  callId: string,
  call: Unfinished,
  bytesOf: (file: HeldFile) => AsyncIterable<Uint8Array>,
): Promise<void> {
  const { worker, seed, signal } = run;
  const { files, lines } = call;
  const folder = folderOrDefault(call.folder);
  for (; files[0]; files.shift()) {
    const file = fromJson(HeldFileSchema, files[0]);
    const change = {
      path: folder + plainName(file.name),
      text: `${describeSize(file.size)}, downloaded by the action before`,
    };
    const { decision } = await worker.consent.decideToolCall(
      {
        call: { runId: seed.runId, callId: `${callId}/download-${lines.length}` },
        tool: "save_file",
        inputJson: JSON.stringify(change),
      },
      { signal },
    );
    if (decision?.verdict === Verdict.WAIT) return;
    if (decision?.verdict !== Verdict.PERMIT) {
      noteFailure(call, assertDefined(decision?.denial));
      continue;
    }
    try {
      lines.push(await storeFile(run, file, folder, bytesOf(file)));
    } catch (error) {
      if (!hasReason(error, ...fileFailures)) throw error;
      noteFailure(call, failureOf(error));
    }
  }
}

/** The files come before the page that follows the browser's own account. */
function finish({ result, lines, reasons }: Unfinished): ToolResult {
  const [account, ...page] = result.text.split(/\n(?=<untrusted)/);
  const memo: DownloadMemo = { ...Object(result.memo), failedDownloads: reasons };
  return { ...result, memo, text: [account, ...lines, ...page].join("\n") };
}

// A click cannot be repeated, and its page is soon given up. So while the owner is asked whether its
// files may be written, they wait here, outside the project and within reach of every replica.
import { assertDefined } from "#api/assert-defined";
import { ownerOf } from "#directory/directory";
import type { HeldFileJson } from "#proto/errand/browser/v1/file_service";
import { defineRow, ownedColumns } from "#runtime/database/columns";
import { keepRows } from "#runtime/database/retention";
import { fragment } from "#runtime/database/sql";
import type { RunContext } from "../../agent/run-context.ts";
import type { ToolResult } from "../../agent/tool.ts";

/** A tool call whose action is done, and whose result lacks only what becomes of its files. */
export interface Unfinished {
  result: ToolResult;
  /** Where the model asked for the files to go. */
  folder?: string;
  /** One for each download that is settled. */
  lines: string[];
  /** Why some of those were not saved. */
  reasons: string[];
  files: HeldFileJson[];
}

export const WaitingCallRow = defineRow("WaitingCall", (p) => ({
  runId: p.uuid().primary(),
  callId: p.text().primary(),
  ...ownedColumns(),
  unfinished: p.json<Unfinished>().columnType("json"),
}));

export const WaitingChunkRow = defineRow("WaitingChunk", (p) => ({
  fileId: p.uuid().primary(),
  number: p.integer().primary(),
  runId: p.uuid(),
  ...ownedColumns(),
  bytes: p.blob(),
  createdAt: p.datetime(),
}));

/** For a run that ended while its files waited. */
export const waitingChunkRetention = keepRows(0, {
  table: fragment`waiting_chunk`,
  time: fragment`created_at`,
  only: fragment`run_id in (select id from run where finished_at is not null)`,
});

const runOf = ({ seed }: RunContext) => ({
  runId: seed.runId,
  ...ownerOf(assertDefined(seed.caller)),
});

export async function keepChunks(
  run: RunContext,
  fileId: string,
  chunks: AsyncIterable<Uint8Array>,
) {
  let number = 0;
  for await (const chunk of chunks) {
    const row = { ...runOf(run), fileId, number: number++, createdAt: new Date() };
    await run.worker.db.insert(WaitingChunkRow, { ...row, bytes: Buffer.from(chunk) });
  }
}

export async function* keptChunks(
  { worker }: RunContext,
  fileId: string,
): AsyncIterable<Uint8Array> {
  for (let number = 0; ; number++) {
    const row = await worker.db.findOne(WaitingChunkRow, { fileId, number });
    if (!row) return;
    yield row.bytes;
  }
}

export async function keepCall(run: RunContext, callId: string, unfinished: Unfinished) {
  await run.worker.db.upsertMany(WaitingCallRow, [{ ...runOf(run), callId, unfinished }]);
}

export async function findKeptCall({ worker, seed, claim }: RunContext, callId: string) {
  if (claim.attempt === 1) return undefined;
  return (await worker.db.findOne(WaitingCallRow, { runId: seed.runId, callId }))?.unfinished;
}

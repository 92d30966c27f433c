import type { ServiceImpl } from "@connectrpc/connect";
import { refusal } from "#api/refusal";
import type { RunService } from "#proto/errand/conversation/v1/conversation_service";
import { callerOf } from "#runtime/rpc/caller";
import { findRunRow, listRuns, toRun } from "../conversations/find-run.ts";
import type { Worker } from "../worker.ts";
import { createLiveDrafts } from "./live-drafts.ts";
import { watchRun } from "./watch-run.ts";

export function createRunRpc(worker: Worker): ServiceImpl<typeof RunService> {
  const { db } = worker;
  const followDraft = createLiveDrafts(worker.signals);
  return {
    async getRun({ id }, context) {
      const row = await findRunRow(db, callerOf(context), id);
      if (!row) throw refusal("RUN_NOT_FOUND", "There is no such run.");
      return { run: toRun(row) };
    },

    listRuns: (request, context) => listRuns(db, callerOf(context), request),

    watchRun: (request, context) =>
      watchRun({ db, followDraft }, callerOf(context), request, context.signal),
  };
}

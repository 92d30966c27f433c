import { create } from "@bufbuild/protobuf";
import type { ServiceImpl } from "@connectrpc/connect";
import { assertDefined } from "#api/assert-defined";
import { toTimestamp } from "#api/time";
import { ActionSchema } from "#proto/errand/approval/v1/action";
import { ApprovalStatus } from "#proto/errand/approval/v1/approval_service";
import type { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import { findRunsThatActed, recordLoad, recordResult } from "../audit/audit.ts";
import type { Consent } from "../consent.ts";
import { openOccurrences } from "../conversations/open-occurrence.ts";
import { ApprovalRow } from "../grants/approval-row.ts";
import { replaceUnchangedChecks } from "../history/unchanged-checks.ts";
import { RunRow } from "../runs/run-row.ts";
import { closeRuns, findOpenRun, whyClosed } from "../runs/run-state.ts";
import { decideLoad } from "../sources/decide-load.ts";
import { noteSource } from "../sources/sources-read.ts";
import { admitTokenLoad } from "../sources/token-loads.ts";
import { decideAction, decideToolCall } from "./decide.ts";
import { beginNextStep, findAskedPlan } from "./plan-steps.ts";

export function createAuthorityRpc(consent: Consent): ServiceImpl<typeof AuthorityService> {
  const { db, directory } = consent;
  return {
    async openRuns({ runIds }) {
      const known = await db.find(RunRow, { id: { $in: runIds } });
      const pending = { runId: known.map(({ id }) => id), status: ApprovalStatus.PENDING };
      const approvals = known.length > 0 ? await db.find(ApprovalRow, pending) : [];
      const unknown = runIds.filter((id) => !known.some((run) => run.id === id));
      const runs = [...known, ...(await openOccurrences(consent, unknown))];
      const [now, current] = [new Date(), directory()];
      return {
        runs: runs.map((run) => {
          const isWaiting = approvals.some(({ runId }) => runId === run.id);
          return {
            seed: run.seed,
            closed: whyClosed(run, current, now, isWaiting),
            waitingUntil: isWaiting ? toTimestamp(run.waitEndsAt) : undefined,
          };
        }),
      };
    },

    async getApprovalDeadline({ runId }) {
      const isWaiting =
        (await db.count(ApprovalRow, { runId, status: ApprovalStatus.PENDING })) > 0;
      const run = isWaiting ? await db.findOne(RunRow, runId) : undefined;
      return { deadline: toTimestamp(run?.waitEndsAt) };
    },

    async isRunClosed({ runId }) {
      const run = await db.findOne(RunRow, runId);
      return { closed: !run || whyClosed(run, directory(), new Date()) !== undefined };
    },

    async checkRun({ runId }) {
      return { seed: (await findOpenRun(db, directory(), runId)).seed };
    },

    async closeRuns({ runIds, unchangedRunIds, cutShortRunIds }) {
      await closeRuns(db, runIds, "finished");
      await replaceUnchangedChecks(
        consent,
        runIds.filter((id) => unchangedRunIds.includes(id)),
      );
      const cutShort = runIds.filter((id) => cutShortRunIds.includes(id));
      return { actedRunIds: await findRunsThatActed(db, cutShort) };
    },

    async decideToolCall(request) {
      return { decision: await decideToolCall(consent, request) };
    },

    async decideBrowserAction({ call, action, page }) {
      const value = assertDefined(action);
      const tool = value.followHandle ? "follow_account" : "act_on_page";
      const described = create(ActionSchema, { tool, detail: { case: "browser", value } });
      return { decision: await decideAction(consent, assertDefined(call), described, page) };
    },

    findAskedPlan: ({ call }) => findAskedPlan(db, assertDefined(call)),

    async beginNextStep({ call, steps }) {
      await beginNextStep(consent, assertDefined(call), steps);
      return {};
    },

    async decideTaskChange({ call, change }) {
      const described = create(ActionSchema, {
        tool: "change_task",
        detail: { case: "task", value: assertDefined(change) },
      });
      return { decision: await decideAction(consent, assertDefined(call), described) };
    },

    async recordLoad(request) {
      await recordLoad(db, request, request.denial);
      return {};
    },

    async noteSource({ runId, source }) {
      await noteSource(db, runId, source);
      return {};
    },

    async decideLoad(request) {
      return { decision: await decideLoad(consent, request) };
    },

    async admitTokenLoad(request) {
      await admitTokenLoad(db, request);
      return {};
    },

    async recordResult(request) {
      await recordResult(db, request);
      return {};
    },
  };
}

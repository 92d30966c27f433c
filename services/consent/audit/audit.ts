import { randomUUID } from "node:crypto";
import { create } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { toTimestamp } from "#api/time";
import { ownerOf } from "#directory/directory";
import { type Action, ActionSchema, Sensitivity } from "#proto/errand/approval/v1/action";
import {
  type AuditEntry,
  AuditEntrySchema,
  Ground,
  GroundSchema,
  type StepOutcome,
  StepOutcomeSchema,
  StepStatus,
} from "#proto/errand/approval/v1/approval_service";
import { ActorSchema } from "#proto/errand/common/v1/caller";
import type { Failure } from "#proto/errand/common/v1/failure";
import {
  PlanProgressSchema,
  type RecordLoadRequest,
  type RecordResultRequest,
} from "#proto/errand/consent/v1/authority_service";
import {
  defineRow,
  enumColumn,
  messageColumn,
  ownedColumns,
  type RowOf,
} from "#runtime/database/columns";
import type { Database } from "#runtime/database/database";
import type { Settlement } from "../grants/grant.ts";
import { countDecision } from "../metrics.ts";
import { RunRow } from "../runs/run-row.ts";

/** An allowed entry is also the proof that its call has had its permit. Only `result` and `progress` can be changed. */
export const AuditRow = defineRow("Audit", (p) => ({
  id: p.uuid().primary(),
  ...ownedColumns(),
  /** These two are null for a load by `site read`. */
  conversationId: p.uuid().nullable(),
  runId: p.uuid().nullable(),
  callId: p.text(),
  actor: enumColumn(ActorSchema),
  tokenId: p.text(),
  message: p.text(),
  action: messageColumn(ActionSchema),
  allowed: p.boolean(),
  ground: enumColumn(GroundSchema),
  reason: p.text(),
  result: p.text(),
  progress: messageColumn(PlanProgressSchema),
  createdAt: p.datetime(),
}));

export type AuditRow = RowOf<typeof AuditRow>;

/** The entry that gave a call its permit, if it has had one. */
export function findPermit(db: Database, runId: string, callId: string): Promise<AuditRow | null> {
  return db.findOne(AuditRow, { runId, callId, allowed: true });
}

/** Those of these runs that have been allowed to act on a page. */
export async function findRunsThatActed(db: Database, runIds: string[]): Promise<string[]> {
  if (runIds.length === 0) return [];
  const permits = await db.find(AuditRow, { runId: runIds, allowed: true });
  const actions = permits.filter(({ action }) => action.detail.case === "browser");
  return runIds.filter((id) => actions.some(({ runId }) => runId === id));
}

export async function recordDecision(
  tx: Database,
  run: RunRow,
  callId: string,
  action: Action,
  { ground, denial }: Settlement,
): Promise<void> {
  const { actor, tokenId } = assertDefined(run.seed.caller);
  await tx.insert(AuditRow, {
    id: randomUUID(),
    ...ownerOf(run),
    conversationId: run.conversationId,
    runId: run.id,
    callId,
    actor,
    tokenId,
    message: startOf(run.seed.prompt),
    action: forTheRecord(action),
    allowed: !denial,
    ground,
    reason: denial?.reason ?? "",
    result: "",
    // A plan's permit is also that of its first step.
    progress: create(PlanProgressSchema, {
      steps: denial ? [] : [{ status: StepStatus.UNCERTAIN }],
    }),
    createdAt: new Date(),
  });
  countDecision({ verdict: denial ? "denied" : "allowed", reason: denial?.reason ?? "" });
}

/** A load is a read. It spends no call's permit, so it gets a call id of its own. */
export async function recordLoad(
  db: Database,
  { by, tool, load }: Pick<RecordLoadRequest, "by" | "tool" | "load">,
  denial?: Failure,
): Promise<void> {
  const run = by.case === "runId" ? await db.findOneOrFail(RunRow, by.value) : undefined;
  const caller = assertDefined(by.case === "caller" ? by.value : run?.seed.caller);
  const id = randomUUID();
  await db.insert(AuditRow, {
    id,
    ...ownerOf(caller),
    conversationId: run?.conversationId,
    runId: run?.id,
    callId: id,
    actor: caller.actor,
    tokenId: caller.tokenId,
    message: startOf(run?.seed.prompt ?? ""),
    action: create(ActionSchema, { tool, detail: { case: "load", value: assertDefined(load) } }),
    allowed: !denial,
    ground: Ground.POLICY,
    reason: denial?.reason ?? "",
    result: "",
    progress: create(PlanProgressSchema),
    createdAt: new Date(),
  });
}

/** The first result stands. */
export async function recordResult(
  db: Database,
  { call, result, steps }: RecordResultRequest,
): Promise<void> {
  const { runId, callId } = assertDefined(call);
  const progress = create(PlanProgressSchema, { steps });
  await db.nativeUpdate(
    AuditRow,
    { runId, callId, allowed: true, result: "" },
    { result, progress },
  );
}

/** One for each step of an allowed plan. Any other entry has none. */
export function stepOutcomesOf({ allowed, action: { detail }, progress }: AuditRow): StepOutcome[] {
  if (!allowed || detail.case !== "browser") return [];
  const notTried = create(StepOutcomeSchema, { status: StepStatus.NOT_TRIED });
  return detail.value.steps.map((_, index) => progress.steps[index] ?? notTried);
}

export function toAuditEntry(row: AuditRow): AuditEntry {
  return create(AuditEntrySchema, {
    ...row,
    conversationId: row.conversationId ?? "",
    runId: row.runId ?? "",
    steps: stepOutcomesOf(row),
    createdAt: toTimestamp(row.createdAt),
  });
}

/** The trail keeps no secret, and no copy of a file. */
function forTheRecord(action: Action): Action {
  const { detail } = action;
  if (detail.case === "browser" && detail.value.sensitivity === Sensitivity.SECRET) {
    const steps = detail.value.steps.map((step) => ({ ...step, value: "" }));
    return { ...action, detail: { case: "browser", value: { ...detail.value, value: "", steps } } };
  }
  if (detail.case !== "file") return action;
  const { text, oldText } = detail.value;
  return {
    ...action,
    detail: {
      case: "file",
      value: { ...detail.value, text: startOf(text), oldText: startOf(oldText) },
    },
  };
}

function startOf(text: string): string {
  return text.replace(/^(.{500}).+$/su, "$1…");
}

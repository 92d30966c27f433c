import { FailureSchema } from "#proto/errand/common/v1/failure";
import { SeedSchema } from "#proto/errand/consent/v1/authority_service";
import { OutcomeSchema, RunStatusSchema } from "#proto/errand/conversation/v1/conversation_service";
import {
  defineRow,
  enumColumn,
  messageColumn,
  ownedColumns,
  type RowOf,
} from "#runtime/database/columns";

export const RunRow = defineRow("Run", (p) => ({
  id: p.uuid().primary(),
  ...ownedColumns(),
  /** A message's run, which never queues behind scheduled ones. */
  interactive: p.boolean(),
  status: enumColumn(RunStatusSchema),
  /** When a worker may claim it. While it runs, that is the end of its lease. Null once ended. */
  readyAt: p.datetime().nullable(),
  /** Its place among its owner's queued runs. */
  turn: p.bigint("number"),
  /** What it is waiting for. */
  wait: messageColumn(FailureSchema).nullable(),
  /** An event came for it during this attempt, so it must not be left waiting. */
  woken: p.boolean(),
  /** Rises with each claim, and fences every write of an earlier one. */
  attempt: p.integer(),
  /** How many of its attempts have met an unexpected error that is no outage. */
  faults: p.integer(),
  /** This and the seed are absent until consent has opened the run. */
  conversationId: p.uuid().nullable(),
  seed: messageColumn(SeedSchema).nullable(),
  /** Written before the run is closed at consent, and shown only after. */
  outcome: messageColumn(OutcomeSchema).nullable(),
  /** What its model had written of the turn with this step number when an attempt was interrupted. */
  interruptedDraft: p.json<{ step: number; text: string }>().nullable(),
  createdAt: p.datetime(),
  finishedAt: p.datetime().nullable(),
}));

export type RunRow = RowOf<typeof RunRow>;

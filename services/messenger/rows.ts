import { create } from "@bufbuild/protobuf";
import { failure } from "#api/refusal";
import { ChannelKindSchema } from "#proto/errand/channel/v1/channel_service";
import { DeliveryStateSchema } from "#proto/errand/channel/v1/delivery";
import { FailureSchema } from "#proto/errand/common/v1/failure";
import { NoticeKind, NoticeSchema } from "#proto/errand/inbox/v1/inbox_service";
import {
  defineRow,
  enumColumn,
  messageColumn,
  ownedColumns,
  type RowOf,
} from "#runtime/database/columns";

const unreadable = failure("INTERNAL", "The record of the last error cannot be read.");
const unreadableNotice = create(NoticeSchema, {
  kind: NoticeKind.FAILURE,
  title: "A notice",
  body: "Its record cannot be read. Look for it in the inbox.",
});

export const ChannelRow = defineRow("Channel", (p) => ({
  id: p.uuid().primary(),
  ...ownedColumns(),
  name: p.text(),
  kind: enumColumn(ChannelKindSchema),
  destination: p.text(),
  /** All of its settings, since a URL or a topic can be as secret as a token. */
  sealedSettings: p.blob(),
  /** Why its latest test failed, if it did. */
  testFailure: messageColumn(FailureSchema, unreadable).nullable(),
  testedAt: p.datetime().nullable(),
  /** One replica at a time sends to a channel. The number rises with each claim. */
  lease: p.integer(),
  leasedUntil: p.datetime(),
  createdAt: p.datetime(),
}));

export type ChannelRow = RowOf<typeof ChannelRow>;

/** A notice that is for a channel. */
export const NoticeRow = defineRow("Notice", (p) => ({
  id: p.uuid().primary(),
  ...ownedColumns(),
  content: messageColumn(NoticeSchema, unreadableNotice),
  conversationId: p.uuid().nullable(),
  /** It was made from consent's record of the approval with this id. Any other is the run-worker's word. */
  isApproval: p.boolean(),
  createdAt: p.datetime(),
}));

export type NoticeRow = RowOf<typeof NoticeRow>;

export const DeliveryRow = defineRow("Delivery", (p) => ({
  id: p.uuid().primary(),
  ...ownedColumns(),
  noticeId: p.uuid(),
  channelId: p.uuid(),
  /** The outage that this tells its channel of. A delivery that may not have arrived gives it up. */
  outageId: p.uuid().nullable(),
  state: enumColumn(DeliveryStateSchema),
  /** Rises with each attempt, and fences every write of an earlier one. */
  attempts: p.integer(),
  lastError: messageColumn(FailureSchema, unreadable).nullable(),
  /** Null unless it is pending. */
  nextAttemptAt: p.datetime().nullable(),
  /** When `nextAttemptAt` was last set. A trigger writes it. If it is still to come, the clock has been set back. */
  timedAt: p.datetime(),
  parts: p.integer(),
  partsSent: p.integer(),
  /** A part may have left, and no answer to it is on record. */
  inFlight: p.boolean(),
  createdAt: p.datetime(),
  finishedAt: p.datetime().nullable(),
}));

export type DeliveryRow = RowOf<typeof DeliveryRow>;

/** A bot's token that the run-worker held before 0.3.0. It outlives its channel. */
export const ExposedTokenRow = defineRow("ExposedToken", (p) => ({
  digest: p.text().primary(),
  ...ownedColumns(),
}));

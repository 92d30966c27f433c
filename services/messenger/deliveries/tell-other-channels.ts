import { create, toJson } from "@bufbuild/protobuf";
import { timestampNow } from "@bufbuild/protobuf/wkt";
import { nextStep } from "#api/next-step";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import type { Failure } from "#proto/errand/common/v1/failure";
import { NoticeKind, NoticeSchema } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import type { ChannelRow, DeliveryRow } from "../rows.ts";

/**
 * An owner who reads only a channel would take a lost message for a quiet day. So a delivery that has
 * been given up is told to the owner's other channels, unless they were sent the same notice. The id
 * is made of the channel and the day, so a broken channel is told of once a day, and two that are
 * broken do not tell of each other without end.
 */
export async function tellOtherChannels(
  tx: Database,
  { noticeId, tenant, principal }: DeliveryRow,
  channel: ChannelRow,
  { state, failure }: { state: DeliveryState; failure: Failure },
): Promise<void> {
  const outcome = state === DeliveryState.UNKNOWN ? "may not have reached" : "did not reach";
  const notice = create(NoticeSchema, {
    kind: NoticeKind.FAILURE,
    title: `The channel ${channel.name}`,
    body: `A message ${outcome} the channel "${channel.name}". ${failure.message} You can read it in the console.`,
    reason: failure.reason,
    nextStep: nextStep("LIST_DELIVERIES"),
    createdAt: timestampNow(),
  });
  await sql(tx)`
    with others as (
      select id from channel where tenant = ${tenant} and principal = ${principal}
        and id not in (select channel_id from delivery where notice_id = ${noticeId})
      for key share),
    fresh as (
      insert into notice (id, tenant, principal, content, is_approval, created_at)
      select id, ${tenant}, ${principal},
        ${JSON.stringify(toJson(NoticeSchema, notice))}::jsonb || jsonb_build_object('id', id), false, now()
      from (select md5(${channel.id}::text || current_date)::uuid as id) as today
      where exists (select from others)
      on conflict do nothing returning id)
    insert into delivery (id, tenant, principal, notice_id, channel_id, created_at)
    select gen_random_uuid(), ${tenant}, ${principal}, fresh.id, others.id, now() from fresh, others`;
}

import { ChannelService } from "#proto/errand/channel/v1/channel_service";
import { ApprovalRecordService } from "#proto/errand/consent/v1/approval_record_service";
import { PairedChatService } from "#proto/errand/consent/v1/paired_chat_service";
import { NoticeDeliveryService } from "#proto/errand/messenger/v1/notice_delivery_service";
import { watchClock } from "#runtime/clock/watch-clock";
import { keepRows, startRetention } from "#runtime/database/retention";
import { fragment } from "#runtime/database/sql";
import { connectConsumer } from "#runtime/events/connect-consumer";
import { runService } from "#runtime/service";
import { nothingOverdue } from "#runtime/working";
import { createChannelRpc } from "./channel-rpc.ts";
import { resealChannels } from "./channels/reseal-channels.ts";
import { clockRepairs } from "./clock-repairs.ts";
import type { Courier } from "./courier.ts";
import { planApproval, planForwarded } from "./deliveries/plan-deliveries.ts";
import { startDelivery } from "./deliveries/start-delivery.ts";
import { migrations } from "./migrations.ts";
import { createNoticeDeliveryRpc } from "./notice-delivery-rpc.ts";
import { ChannelRow, DeliveryRow, ExposedTokenRow, NoticeRow } from "./rows.ts";
import { consoleOrigin, messengerSettings } from "./settings.ts";
import { BotRow, BotUpdateRow, ChatMessageRow } from "./telegram/rows.ts";
import { startTelegram, telegramRetention } from "./telegram/start-telegram.ts";
import { createDialler } from "./wire/dialler.ts";

await runService({
  name: "messenger",
  settings: messengerSettings,
  migrations,
  entities: [
    BotRow,
    BotUpdateRow,
    ChatMessageRow,
    ChannelRow,
    DeliveryRow,
    ExposedTokenRow,
    NoticeRow,
  ],
  backlog: {
    pending_deliveries: "delivery where next_attempt_at is not null",
    unhandled_updates: "bot_update where content is not null",
  },
  async start(runtime, settings) {
    const { db, log, client } = runtime;
    const consume = await connectConsumer(runtime, settings.ERRAND_NATS_URL);
    const [key, ...olderKeys] = settings.ERRAND_MESSENGER_KEY;
    await resealChannels(db, key, olderKeys);
    const courier: Courier = {
      db,
      log,
      key,
      dialler: createDialler(log, settings),
      approvals: client(ApprovalRecordService, "consent", settings.ERRAND_CONSENT_ADDRESS),
      chats: client(PairedChatService, "consent", settings.ERRAND_CONSENT_ADDRESS),
      consoleOrigin: consoleOrigin(settings),
    };

    const sender = startDelivery(runtime, courier, settings.ERRAND_TAKEOVER_SECONDS);
    runtime.needs(nothingOverdue(db, "delivery where next_attempt_at < now() - interval '1 hour'"));
    const telegram = startTelegram(runtime, courier, settings.ERRAND_TAKEOVER_SECONDS);
    consume("notices-for-channels", async ({ notices }) => {
      await planForwarded(db, notices);
      sender.wake();
    });
    consume("waits-for-channels", async ({ notices }) => {
      for (const { notice } of notices) if (notice) await planApproval(courier, notice.id);
      sender.wake();
    });
    consume("deletions-for-channels", async ({ ids, keepNotices }) => {
      if (!keepNotices) await db.nativeDelete(NoticeRow, { conversationId: ids });
      await db.nativeUpdate(ChatMessageRow, { conversationId: ids }, { conversationId: null });
    });
    watchClock(runtime, clockRepairs(settings.ERRAND_TAKEOVER_SECONDS));
    startRetention(runtime, [
      ...telegramRetention(settings.ERRAND_NOTICE_DAYS),
      keepRows(settings.ERRAND_NOTICE_DAYS, {
        table: fragment`notice`,
        time: fragment`created_at`,
      }),
    ]);

    return (router) =>
      router
        .service(ChannelService, createChannelRpc(courier, sender, telegram))
        .service(NoticeDeliveryService, createNoticeDeliveryRpc(db));
  },
});

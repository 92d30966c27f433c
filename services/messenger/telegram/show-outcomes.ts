import { hasReason } from "#api/refusal";
import { sql } from "#runtime/database/sql";
import type { Courier } from "../courier.ts";
import { BotApiError } from "../kinds/bot-api.ts";
import { type Bot, callBot } from "./bots.ts";
import { composeApproval } from "./compose.ts";
import { ChatMessageRow } from "./rows.ts";

/** The longest time between two looks at a message whose outcome is still open. */
export const longestLookSeconds = 5;

type Open = Pick<ChatMessageRow, "channelId" | "userId" | "messageId" | "outcome"> & {
  approvalId: string;
};

/**
 * Brings these bots' approval messages up to date. An approval can be answered anywhere, and expires
 * with no event, so consent is asked: each second at first, and at least every five.
 */
export async function showOutcomes(courier: Courier, bots: Bot[]): Promise<void> {
  if (bots.length === 0) return;
  const due = await sql<Open>(courier.db)`
    update chat_message set look_at = now() + least((now() - created_at) / 60, make_interval(secs => ${longestLookSeconds}))
    where look_at <= now() and channel_id = any(${bots.map(({ channel }) => channel.id)}::uuid[])
    returning channel_id, user_id, message_id, approval_id, outcome`;
  await Promise.all(
    bots.map(async (bot) => {
      for (const open of due.filter(({ channelId }) => channelId === bot.channel.id)) {
        await showOutcome(courier, bot, open).catch((err: unknown) =>
          courier.log.warn({ err, channelId: open.channelId }, "an outcome will be shown later"),
        );
      }
    }),
  );
}

async function showOutcome(courier: Courier, bot: Bot, open: Open): Promise<void> {
  const { channelId, userId, messageId, approvalId } = open;
  const edit = (method: string, content: object) =>
    callBot(courier, bot.api, method, {
      chat_id: userId,
      message_id: Number(messageId),
      ...content,
    }).catch((error: unknown) => {
      // The message is gone, says this already, or can no longer be reached.
      if (!(error instanceof BotApiError && [400, 403].includes(error.status))) throw error;
    });
  const save = (change: { outcome?: string; lookAt?: null }) =>
    courier.db.nativeUpdate(ChatMessageRow, { channelId, userId, messageId }, change);

  try {
    const shown = await courier.chats.getChatApproval({ user: { channelId, userId }, approvalId });
    const { message, outcome } = composeApproval(shown, courier.consoleOrigin);
    if (outcome !== open.outcome) {
      await edit("editMessageText", message);
      await save({ outcome });
    }
    if (shown.isFinal) await save({ lookAt: null });
  } catch (error) {
    if (!hasReason(error, "CHAT_NOT_PAIRED", "APPROVAL_NOT_FOUND")) throw error;
    if (!open.outcome)
      await edit("editMessageReplyMarkup", { reply_markup: { inline_keyboard: [] } });
    await save({ lookAt: null });
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "#runtime/database/database";
import { DeliveryRow, NoticeRow } from "../rows.ts";
import { ChatMessageRow } from "./rows.ts";

type Chat = Pick<ChatMessageRow, "channelId" | "userId">;
type Known = Partial<ChatMessageRow> &
  Chat &
  Pick<ChatMessageRow, "messageId" | "tenant" | "principal">;

export async function noteMessage(db: Database, message: Known): Promise<void> {
  const row = { offersAllow: false, outcome: "", createdAt: new Date(), ...message };
  await db.createQueryBuilder(ChatMessageRow).insert(row).onConflict().ignore().execute();
}

/** The message with this number, or without one the chat's latest that is part of a conversation. */
export async function findMessage(
  db: Database,
  chat: Chat,
  messageId: string | undefined,
): Promise<ChatMessageRow | null> {
  const find = () =>
    db.findOne(
      ChatMessageRow,
      { ...chat, ...(messageId ? { messageId } : { conversationId: { $ne: null } }) },
      { orderBy: { createdAt: "desc" } },
    );
  const known = messageId && (await find());
  if (known) return known;
  await awaitSending(db, chat.channelId);
  return find();
}

/** A message is recorded once Telegram has accepted it, by when an answer to it may be here already. */
async function awaitSending(db: Database, channelId: string): Promise<void> {
  const inFlight = { channelId, inFlight: true, nextAttemptAt: { $ne: null } };
  const giveUpAt = performance.now() + 2000;
  while ((await db.count(DeliveryRow, inFlight)) > 0 && performance.now() < giveUpAt)
    await sleep(10);
}

/** The whole text of the briefing or answer that a message was part of. */
export async function findAnswerText(
  db: Database,
  message: ChatMessageRow | null,
): Promise<string | undefined> {
  const notice = message?.noticeId ? await db.findOne(NoticeRow, message.noticeId) : undefined;
  return notice?.content.body;
}

import { randomUUID } from "node:crypto";
import { toJsonString } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { nextStep } from "#api/next-step";
import { failure, refusal, refusalOf } from "#api/refusal";
import { ownerOf } from "#directory/directory";
import {
  type Channel,
  type ChannelSettings,
  ChannelSettingsSchema,
  PairingState,
  type TelegramSettings,
} from "#proto/errand/channel/v1/channel_service";
import type { Database } from "#runtime/database/database";
import { lock } from "#runtime/database/locks";
import { settingsOf, startLettersOver } from "../channels/channels.ts";
import { digestOfToken, sealSettings } from "../channels/sealed-settings.ts";
import type { Courier } from "../courier.ts";
import { type BotApi, openBotApi } from "../kinds/bot-api.ts";
import { demand } from "../kinds/outlet.ts";
import { ChannelRow, ExposedTokenRow } from "../rows.ts";
import { Setback } from "../wire/setback.ts";
import { BotRow } from "./rows.ts";

export const webhookSet = failure(
  "BOT_WEBHOOK_SET",
  "The bot has a webhook set, so Errand hears nothing from it. Remove that with the Bot API's deleteWebhook, or give Errand a bot of its own.",
);

export const botBlocked = failure(
  "BOT_BLOCKED",
  "The bot has been blocked in Telegram. Unblock it there.",
);

/** A two-way channel, with the way to call its bot. */
export interface Bot {
  channel: ChannelRow;
  api: BotApi;
}

/** The settings of a Telegram channel that goes both ways, or undefined for any other. */
export function twoWaySettings({ kind }: ChannelSettings): TelegramSettings | undefined {
  return kind.case === "telegram" && !kind.value.chat ? kind.value : undefined;
}

export function openBot({ key }: Courier, channel: ChannelRow): Bot | undefined {
  const settings = twoWaySettings(settingsOf(key, channel));
  return settings && { channel, api: openBotApi(settings) };
}

/** One call, on a connection of its own. */
export function callBot(
  { dialler }: Courier,
  api: BotApi,
  method: string,
  parameters: object,
  stop = new AbortController().signal,
): Promise<unknown> {
  return dialler.send((wire) => api.call(wire, method, parameters), stop);
}

/** Refuses a bot that cannot be paired. Returns its @name, and the way to record it in its channel's transaction. */
export async function examineBot(courier: Courier, settings: TelegramSettings) {
  const api = openBotApi(settings);
  if (await courier.db.count(ExposedTokenRow, { digest: digestOfToken(settings.token) })) {
    throw refusal(
      "BOT_TOKEN_EXPOSED",
      "Before 0.3.0 the run-worker held this token, and whoever has a bot's token can reword its approvals. Replace it with /revoke at @BotFather, and give the new token.",
    );
  }
  await courier.dialler.check(api.url);
  const ask = (method: string) => callBot(courier, api, method, {}).then(Object);
  const [me, webhook] = await Promise.all([
    ask("getMe").catch((error: unknown) => {
      throw error instanceof Setback ? refusalOf(error.failure) : error;
    }),
    // If this goes unanswered, the first poll finds a webhook all the same.
    ask("getWebhookInfo").catch(() => ({})),
  ]);
  demand(
    /^\w+$/.test(me.username ?? ""),
    `${api.url.origin} did not answer as a Bot API server does.`,
    "url",
  );
  if (webhook.url) throw refusalOf(webhookSet);
  const identity = `${api.url.origin} ${Number.parseInt(settings.token, 10)}`;
  return {
    destination: `@${me.username}`,
    attach: (tx: Database, channel: ChannelRow) => saveBot(tx, channel, identity),
  };
}

async function saveBot(tx: Database, channel: ChannelRow, identity: string): Promise<void> {
  const channelId = channel.id;
  await lock(tx, identity);
  if (await tx.count(BotRow, { identity, channelId: { $ne: channelId } })) {
    throw refusal(
      "BOT_POLLED_ELSEWHERE",
      "This bot serves another channel, and Telegram lets only one hear it. Pair that channel again, or make another bot.",
      nextStep("LIST_CHANNELS"),
    );
  }
  const revision = randomUUID();
  if (
    await tx.nativeUpdate(
      BotRow,
      { channelId, identity },
      { revision, problem: null, isBlocked: false },
    )
  )
    return;
  // Another bot numbers its messages afresh, so what is known of the last one's goes with its row.
  await tx.nativeDelete(BotRow, { channelId });
  await tx.insert(BotRow, {
    channelId,
    ...ownerOf(channel),
    identity,
    revision,
    leasedUntil: new Date(0),
    isBlocked: false,
  });
}

/** Makes a Telegram channel go both ways, with a new token if one is given. */
export async function makeTwoWay(
  courier: Courier,
  channel: ChannelRow,
  token: string,
): Promise<ChannelRow> {
  const { db, key } = courier;
  const settings = settingsOf(key, channel);
  demand(settings.kind.case === "telegram", "Only a Telegram channel can be paired.");
  const telegram = settings.kind.value;
  Object.assign(telegram, { chat: "", token: token || telegram.token });
  const { destination, attach } = await examineBot(courier, telegram);
  const change = {
    destination,
    sealedSettings: sealSettings(key, channel, toJsonString(ChannelSettingsSchema, settings)),
  };
  await db.transactional(async (tx) => {
    await tx.nativeUpdate(ChannelRow, channel.id, change);
    await startLettersOver(tx, channel.id);
    await attach(tx, channel);
  });
  return { ...channel, ...change };
}

/** The Telegram user whom consent has on record for a channel, if any. */
export async function findPairedUser(
  { chats }: Courier,
  channelId: string,
): Promise<string | undefined> {
  const [pairing] = (await chats.getPairings({ channelIds: [channelId] })).pairings;
  return pairing?.state === PairingState.PAIRED ? pairing.userId : undefined;
}

/** Gives the channels that go both ways their pairings and problems. */
export async function withPairings(
  { db, chats }: Courier,
  channels: Channel[],
): Promise<Channel[]> {
  const bots = await db.find(BotRow, { channelId: channels.map(({ id }) => id) });
  if (bots.length === 0) return channels;
  const { pairings } = await chats.getPairings({
    channelIds: bots.map(({ channelId }) => channelId),
  });
  return channels.map((channel) => {
    const index = bots.findIndex(({ channelId }) => channelId === channel.id);
    const bot = bots[index];
    if (!bot) return channel;
    const problem = bot.problem ?? (bot.isBlocked ? botBlocked : channel.problem);
    return { ...channel, pairing: assertDefined(pairings[index]), problem };
  });
}

import { createHash } from "node:crypto";
import { failure } from "#api/refusal";
import type { Failure } from "#proto/errand/common/v1/failure";
import { sql } from "#runtime/database/sql";
import type { Courier } from "../courier.ts";
import { BotApiError } from "../kinds/bot-api.ts";
import { Setback } from "../wire/setback.ts";
import { type Bot, callBot, findPairedUser, webhookSet } from "./bots.ts";
import { composeRemark } from "./compose.ts";
import { readUpdate, wantedUpdates } from "./read-update.ts";
import { BotRow } from "./rows.ts";

/** Under the time that the dialler gives a call. After a failure the poll is shorter, to see sooner that it has passed. */
const pollSeconds = { usual: 20, afterFailure: 5 };
const batchSize = 20;
const longestRestMs = 30_000;
const tellAgainAfterMs = 3_600_000;

const polledElsewhere = failure(
  "BOT_POLLED_ELSEWHERE",
  "Another program is polling this bot too (Telegram answered 409), and may take your replies. Stop it, or replace the bot's token.",
);

/**
 * Returns the pass of a bot's polling loop. An update is stored before the offset that confirms it is
 * sent. An offset is used only at once, and is not kept: after a quiet week Telegram numbers
 * updates afresh, and an old offset would throw away those below it.
 */
export function createPoll(courier: Courier, bot: Bot, stop: AbortSignal, onStored: () => void) {
  const channelId = bot.channel.id;
  let offset: number | undefined;
  let failures = 0;
  const toldAt = new Map<string, number>();

  async function poll(): Promise<number> {
    const wait = failures > 0 ? pollSeconds.afterFailure : pollSeconds.usual;
    const request = {
      offset,
      timeout: offset ? 0 : wait,
      limit: batchSize,
      allowed_updates: wantedUpdates,
    };
    const startedAt = performance.now();
    offset = undefined;
    const result = await callBot(courier, bot.api, "getUpdates", request, stop);
    const updates: { update_id: number }[] = Array.isArray(result) ? result : [];
    if (updates.length > 0) {
      await store(courier, bot, updates);
      onStored();
      offset = Math.max(...updates.map(({ update_id }) => update_id)) + 1;
    }
    failures = 0;
    await courier.db.nativeUpdate(BotRow, { channelId, problem: { $ne: null } }, { problem: null });
    // A server that does not hold a long poll open is not asked without pause.
    return offset || request.offset ? 0 : startedAt + 250 - performance.now();
  }

  /** Sending still works, and an owner whose replies go unheard is looking at the chat. */
  async function tellChat({ reason, message }: Failure): Promise<void> {
    if (performance.now() - (toldAt.get(reason) ?? -Infinity) < tellAgainAfterMs) return;
    const userId = await findPairedUser(courier, channelId);
    if (!userId) return;
    toldAt.set(reason, performance.now());
    await callBot(
      courier,
      bot.api,
      "sendMessage",
      { chat_id: userId, ...composeRemark(message) },
      stop,
    );
  }

  return () =>
    poll().catch(async (error: unknown) => {
      if (stop.aborted || !(error instanceof Setback)) throw error;
      const problem = problemOf(error);
      failures += 1;
      // A long poll that is cut off once, as by a laptop's sleep, is no problem.
      if (failures > 1 || problem.reason !== "CHANNEL_UNAVAILABLE") {
        courier.log.warn({ channelId, reason: problem.reason }, "a bot cannot be polled");
        await courier.db.nativeUpdate(BotRow, { channelId }, { problem });
      }
      if (problem === webhookSet || problem === polledElsewhere) await tellChat(problem);
      return Math.max(
        Math.min(500 * 2 ** (failures - 1), longestRestMs),
        Math.min(error.retryAfterMs, 3_600_000),
      );
    });
}

function problemOf(setback: Setback): Failure {
  if (setback instanceof BotApiError && setback.status === 409)
    return /webhook/i.test(setback.description) ? webhookSet : polledElsewhere;
  if (setback.failure.reason !== "DELIVERY_UNCONFIRMED") return setback.failure;
  return failure("CHANNEL_UNAVAILABLE", "Telegram does not answer, so replies wait there.");
}

async function store({ db }: Courier, { channel }: Bot, updates: unknown[]): Promise<void> {
  const wanted = updates.flatMap((update) => {
    const incoming = readUpdate(update);
    const digest = createHash("sha256").update(JSON.stringify(update)).digest("hex");
    return incoming ? { digest, content: JSON.stringify(incoming) } : [];
  });
  await sql(db)`
    insert into bot_update (channel_id, tenant, principal, digest, content)
    select ${channel.id}::uuid, ${channel.tenant}, ${channel.principal}, * from unnest(
      ${wanted.map(({ digest }) => digest)}::text[], ${wanted.map(({ content }) => content)}::text[])
    on conflict do nothing`;
}

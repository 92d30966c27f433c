import type { EntityData } from "@mikro-orm/core";
import { failureOf } from "#api/refusal";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import type { Database } from "#runtime/database/database";
import { explainDatabaseError } from "#runtime/database/errors";
import { sql } from "#runtime/database/sql";
import type { Courier } from "../courier.ts";
import { letterOf } from "../letter.ts";
import { countDelivery } from "../metrics.ts";
import { ChannelRow, DeliveryRow, NoticeRow } from "../rows.ts";
import { Setback, unconfirmed } from "../wire/setback.ts";
import { decideRetry } from "./decide-retry.ts";
import { prepareParts } from "./prepare-parts.ts";
import { tellOtherChannels } from "./tell-other-channels.ts";

/** Thrown by a write whose attempt has been taken over, or whose delivery is gone. */
class Superseded extends Error {}

/**
 * One attempt at a leased channel's oldest due delivery. Each part is noted before it leaves and
 * after it is accepted, so whatever ends this process, the next attempt knows where things stand.
 */
export async function attemptDelivery(
  courier: Courier,
  channelId: string,
  stop: AbortSignal,
): Promise<void> {
  const { db, dialler, consoleOrigin } = courier;
  const row = await takeDue(db, channelId);
  const channel = row && (await db.findOne(ChannelRow, channelId));
  const notice = row && (await db.findOne(NoticeRow, row.noticeId));
  if (!row || !channel || !notice) return;

  let isRepeatable = false;
  try {
    const letter = letterOf(row.id, notice, consoleOrigin);
    const { parts, url, repeatable } = await prepareParts(courier, channel, letter).catch(
      (error: unknown) => {
        // A setback would put off the attempt, and forget that a part may have left.
        throw row.inFlight && error instanceof Setback ? unconfirmed(channel.destination) : error;
      },
    );
    isRepeatable = repeatable;
    if (row.inFlight && !repeatable) throw unconfirmed(url.host);
    await write(db, row, { parts: parts.length });
    for (const [index, part] of parts.entries()) {
      if (index < row.partsSent) continue;
      await dialler.send(part, stop, () => write(db, row, { inFlight: true }));
      await write(db, row, { inFlight: false, partsSent: index + 1 });
    }
    await write(db, row, {
      state: DeliveryState.DELIVERED,
      lastError: null,
      nextAttemptAt: null,
      finishedAt: new Date(),
    });
    countDelivery(DeliveryState.DELIVERED);
  } catch (error) {
    if (error instanceof Superseded) return;
    // The database's trouble passes, and the row still says whether a part was in flight.
    if (explainDatabaseError(error)?.reason === "SERVICE_UNAVAILABLE") throw error;
    if (!(error instanceof Setback))
      courier.log.error({ err: error, deliveryId: row.id }, "a delivery crashed");
    const setback = error instanceof Setback ? error : new Setback(failureOf(error));
    await recordSetback(db, row, channel, setback, isRepeatable);
  }
}

async function takeDue(db: Database, channelId: string): Promise<DeliveryRow | undefined> {
  const [taken] = await sql<{ id: string; attempts: number }>(db)`
    update delivery set attempts = attempts + 1
    where next_attempt_at <= now() and id = (
      select id from delivery where channel_id = ${channelId} and next_attempt_at <= now()
      order by created_at, id limit 1)
    returning id, attempts`;
  return (taken && (await db.findOne(DeliveryRow, taken))) ?? undefined;
}

async function write(db: Database, { id, attempts }: DeliveryRow, change: EntityData<DeliveryRow>) {
  if (!(await db.nativeUpdate(DeliveryRow, { id, attempts }, change))) throw new Superseded();
}

function recordSetback(
  db: Database,
  row: DeliveryRow,
  channel: ChannelRow,
  setback: Setback,
  repeatable: boolean,
) {
  const { id, attempts, channelId } = row;
  const { state, waitMs } = decideRetry(setback, { attempts, repeatable, jitter: Math.random() });
  const next = waitMs ? new Date(Date.now() + waitMs) : null;
  return db.transactional(async (tx) => {
    const change = {
      state,
      lastError: setback.failure,
      inFlight: false,
      nextAttemptAt: next,
      finishedAt: next ? null : new Date(),
      // The owner may not have heard of the outage, so its next notice is sent.
      ...(!next && { outageId: null }),
    };
    if (!(await tx.nativeUpdate(DeliveryRow, { id, attempts }, change))) return;
    countDelivery(state);
    if (!next) await tellOtherChannels(tx, row, channel, { state, failure: setback.failure });
    if (next && setback.retryAfterMs > 0) {
      const until = new Date(Math.min(next.getTime(), Date.now() + setback.retryAfterMs));
      const sooner = { channelId, nextAttemptAt: { $lt: until } };
      await tx.nativeUpdate(DeliveryRow, sooner, { nextAttemptAt: until });
    }
  });
}

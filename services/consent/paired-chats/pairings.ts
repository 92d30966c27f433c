import { createHash, randomBytes, randomUUID } from "node:crypto";
import { create } from "@bufbuild/protobuf";
import { type FilterQuery, LockMode } from "@mikro-orm/core";
import { refusal, refusalOf } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import { checkMayPair } from "#policy/pairing";
import { Actor, type Caller, CallerSchema } from "#proto/errand/common/v1/caller";
import type { ChatUser } from "#proto/errand/consent/v1/paired_chat_service";
import type { Database } from "#runtime/database/database";
import { lock } from "#runtime/database/locks";
import type { Emit } from "#runtime/events/outbox";
import type { Consent } from "../consent.ts";
import { checkTokenLive, retireToken } from "../runs/retired-tokens.ts";
import { PairingRow } from "./pairing-row.ts";

export const codeLifeMs = 10 * 60_000;

const digestOf = (code: string) => createHash("sha256").update(code).digest("hex");

export const notPaired = () => refusal("CHAT_NOT_PAIRED", "This chat is not paired with Errand.");

export function openPairing(
  { commit }: Consent,
  caller: Caller,
  channelId: string,
  withoutPictures: boolean,
) {
  checkMayPair(caller);
  // Telegram passes on up to 64 letters, digits, - and _ from a link.
  const code = randomBytes(24).toString("base64url");
  const expiresAt = new Date(Date.now() + codeLifeMs);
  return commit(async (tx, emit) => {
    await checkTokenLive(tx, caller);
    await lock(tx, `pairing ${channelId}`);
    const [earlier] = await endPairings(tx, emit, caller, { channelId });
    await tx.nativeDelete(PairingRow, { ...ownerOf(caller), channelId });
    await tx.insert(PairingRow, {
      channelId,
      id: randomUUID(),
      ...ownerOf(caller),
      tokenId: caller.tokenId,
      scopes: caller.scopes,
      pictures: !withoutPictures && (earlier?.pictures ?? true),
      codeDigest: digestOf(code),
      codeExpiresAt: expiresAt,
      userName: "",
    });
    return { code, expiresAt };
  });
}

/** One statement, so that of two users with one code only the first is bound. Says whether this one was. */
export async function completePairing(
  db: Database,
  { channelId, userId }: ChatUser,
  code: string,
  userName: string,
): Promise<boolean> {
  const waiting = { channelId, codeDigest: digestOf(code), codeExpiresAt: { $gt: new Date() } };
  return (await db.nativeUpdate(PairingRow, waiting, { codeDigest: null, userId, userName })) > 0;
}

/** Ends pairings and cancels their chats' runs. Returns them as they were. */
export async function endPairings(
  tx: Database,
  emit: Emit,
  owner: Owner,
  which: { channelId: string } | { tokenId: string },
): Promise<PairingRow[]> {
  const where: FilterQuery<PairingRow> = { ...ownerOf(owner), ...which };
  const rows = await tx.find(PairingRow, where, { lockMode: LockMode.PESSIMISTIC_WRITE });
  if (rows.length === 0) return [];
  await tx.nativeUpdate(PairingRow, where, { codeDigest: null, userId: null, userName: "" });
  for (const { id } of rows) await retireToken(tx, emit, owner, id);
  return rows;
}

/** Who a chat acts as: with the scopes of the token that paired it, as far as its principal still has them. */
export async function findChat({ db, directory }: Consent, { channelId, userId }: ChatUser) {
  const pairing = await db.findOne(PairingRow, { channelId, userId });
  if (!pairing) throw notPaired();
  const now = directory();
  const failure = now.check(ownerOf(pairing));
  if (failure) throw refusalOf(failure);
  const principal = now.find(pairing);
  const caller = create(CallerSchema, {
    ...ownerOf(pairing),
    actor: Actor.CHAT,
    roles: principal?.roles,
    scopes: principal?.scopes.filter((scope) => pairing.scopes.includes(scope)),
    tokenId: pairing.id,
  });
  checkMayPair(caller);
  return { caller, pictures: pairing.pictures };
}

import { createHash, randomUUID } from "node:crypto";
import { create } from "@bufbuild/protobuf";
import { refusal, refusalOf } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import { Actor, type Caller, CallerSchema } from "#proto/errand/common/v1/caller";
import type { Database } from "#runtime/database/database";
import { insertUnlessKnown } from "#runtime/database/insert";
import type { Runtime } from "#runtime/service";
import { inForce, TokenRow } from "./token-row.ts";

/** Tokens are long and random, so a fast hash is enough. */
export function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

export async function findBearerToken(db: Database, header: Headers): Promise<TokenRow> {
  const [, secret] = /^Bearer +(\S+)$/i.exec(header.get("authorization") ?? "") ?? [];
  const token = secret && (await db.findOne(TokenRow, { hash: hashToken(secret), ...inForce() }));
  if (!token) {
    throw refusal(
      "UNAUTHENTICATED",
      "Send a valid token, as `Authorization: Bearer <token>`. If yours is an invitation that has lapsed, ask for a new one.",
    );
  }
  return token;
}

/** A token's caller, with the scopes that the token and its principal share. */
export function callerOfToken({ directory }: Runtime, token: TokenRow): Caller {
  const now = directory();
  const failure = now.check(ownerOf(token));
  if (failure) throw refusalOf(failure);
  const principal = now.find(token);
  return create(CallerSchema, {
    ...ownerOf(token),
    actor: token.actor,
    roles: principal?.roles,
    scopes: principal?.scopes.filter((scope) => token.scopes?.includes(scope) ?? true),
    tokenId: token.id,
    siteIds: token.siteIds,
    hasReadResults: token.hasReadResults,
  });
}

/** Writes at most once a minute for each token. */
export async function noteUse(db: Database, { id, lastUsedAt }: TokenRow): Promise<void> {
  if (lastUsedAt && Math.abs(Date.now() - lastUsedAt.getTime()) < 60_000) return;
  await db.nativeUpdate(TokenRow, id, { lastUsedAt: new Date() });
}

/** Records the first owner's token. One that it replaces gets another name, and can be revoked. */
export async function saveBootstrapToken(db: Database, owner: Owner, token: string): Promise<void> {
  const hash = hashToken(token);
  const named = { ...ownerOf(owner), name: "bootstrap" };
  for (const { id } of await db.find(TokenRow, { ...named, hash: { $ne: hash } })) {
    await db.nativeUpdate(TokenRow, id, { name: `bootstrap-${id.slice(0, 8)}` });
  }
  const row = { ...named, id: randomUUID(), actor: Actor.OWNER, hash, createdAt: new Date() };
  await insertUnlessKnown(db, TokenRow, [{ ...row, predatesManagementScopes: false }]);
}

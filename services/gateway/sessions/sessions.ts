// What guards a console session. Calls with a bearer token need none of this.
//
// - Against another page in the owner's browser: the Origin must be the console's, the cookie is
//   SameSite=Strict, and the console cannot be framed.
// - Another program on a localhost port would be sent the cookie. So each call also needs a key that only
//   the console's origin has.
// - Against DNS rebinding: the Host must be loopback or that of ERRAND_PUBLIC_URL.
// - Against injected markup: the cookie is HttpOnly, and no inline or remote script may run.
// - A link keeps its secret in the fragment, which no proxy logs. Only hashes are stored.
// A session starts as a link. Spending the link turns its row into the session's, under a new hash.

import { randomBytes } from "node:crypto";
import { parse, serialize } from "hono/utils/cookie";
import { refusal } from "#api/refusal";
import { capWait, repairRows, theFuture } from "#runtime/clock/repairs";
import type { Database } from "#runtime/database/database";
import { keepRows } from "#runtime/database/retention";
import { fragment, sql } from "#runtime/database/sql";
import { hashToken } from "../tokens/authenticate.ts";
import { TokenRow } from "../tokens/token-row.ts";
import { SessionRow } from "./session-row.ts";

const keyHeader = "errand-session";
const linkSeconds = 10 * 60;
const signInSeconds = 30 * 60;
const sessionSeconds = 30 * 24 * 60 * 60;

const table = fragment`session`;

export const sessionRetention = keepRows(0, { table, time: fragment`expires_at` });

/** A link or a live sign-in from before the clock was set back ends. A console's session goes on. */
export const sessionRepairs = [
  repairRows(
    table,
    fragment`(sign_in_only or not opened) and expires_at > ${theFuture} + make_interval(
      secs => case when opened then ${signInSeconds}::int else ${linkSeconds}::int end)`,
    fragment`expires_at = now()`,
  ),
  capWait(table, fragment`expires_at`, sessionSeconds),
];

const newSecret = () => randomBytes(24).toString("base64url");

export async function createLink(db: Database, tokenId: string, signInOnly: boolean) {
  const secret = newSecret();
  const expiresAt = new Date(Date.now() + linkSeconds * 1000);
  await db.insert(SessionRow, {
    hash: hashToken(secret),
    tokenId,
    opened: false,
    signInOnly,
    expiresAt,
  });
  return { secret, expiresAt };
}

/** A session for a live sign-in has no cookie, so that it leaves the console's own alone. */
export async function spendLink(db: Database, origin: URL, secret: string) {
  const key = newSecret();
  const cookie = newSecret();
  const [session] = await sql<{ signInOnly: boolean }>(db)`
    update session set
      opened = true,
      hash = case when sign_in_only then ${hashOf(key, "")} else ${hashOf(key, cookie)} end,
      expires_at = now() + make_interval(
        secs => case when sign_in_only then ${signInSeconds}::int else ${sessionSeconds}::int end)
    where hash = ${hashToken(secret)} and not opened and expires_at > now()
      and token_id in (select id from token where revoked_at is null)
    returning sign_in_only`;
  if (!session) {
    throw refusal("LINK_INVALID", "This link has been used or has expired. Ask for a new one.");
  }
  const { signInOnly } = session;
  return { key, signInOnly, setCookie: signInOnly ? undefined : cookieFor(origin, cookie) };
}

export function hasSessionKey(header: Headers): boolean {
  return header.has(keyHeader);
}

export async function findSession(db: Database, origin: URL, header: Headers) {
  const session = await db.findOne(SessionRow, {
    hash: { $in: hashesOf(origin, header) },
    opened: true,
    expiresAt: { $gt: new Date() },
  });
  const token = session && (await db.findOne(TokenRow, { id: session.tokenId, revokedAt: null }));
  if (!token)
    throw refusal("UNAUTHENTICATED", "You are signed out. Open the console with a new link.");
  return { token, signInOnly: session.signInOnly };
}

/** Returns the Set-Cookie header that removes its cookie. */
export async function closeSession(db: Database, origin: URL, header: Headers): Promise<string> {
  await db.nativeDelete(SessionRow, { hash: { $in: hashesOf(origin, header) } });
  return cookieFor(origin, "");
}

function hashOf(key: string, cookie: string): string {
  return hashToken(JSON.stringify([key, cookie]));
}

function hashesOf(origin: URL, header: Headers): string[] {
  const key = header.get(keyHeader) ?? "";
  const cookie = parse(header.get("cookie") ?? "")[cookieName(origin)] ?? "";
  return [hashOf(key, cookie), hashOf(key, "")];
}

/** Named for the port, or two installs on one host would sign each other out. */
function cookieName({ protocol, port }: URL): string {
  return `${protocol === "https:" ? "__Host-" : ""}errand${port}`;
}

function cookieFor(origin: URL, value: string): string {
  return serialize(cookieName(origin), value, {
    path: "/",
    httpOnly: true,
    sameSite: "Strict",
    secure: origin.protocol === "https:",
    maxAge: value ? sessionSeconds : 0,
  });
}

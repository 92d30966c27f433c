import { randomUUID } from "node:crypto";
import { refusal, refusalOf } from "#api/refusal";
import { dayMs } from "#api/time";
import type { Owner } from "#directory/directory";
import { Actor, type Caller } from "#proto/errand/common/v1/caller";
import type { Runtime } from "#runtime/service";
import { insertToken } from "./create-token.ts";
import { TokenRow } from "./token-row.ts";

export const daysToUse = 7;

const nameOf = ({ tenant, principal }: Owner) => `${tenant}/${principal}`;

/**
 * Makes an owner token for someone else. Such a token opens their signed-in sites, so a tenant's
 * admin can make only the first. The operator can make another, for someone who has lost theirs.
 */
export async function invite(
  { db, directory, log }: Runtime,
  operator: string,
  caller: Caller,
  invited: Owner,
) {
  const isOperator = nameOf(caller) === operator;
  if (!isOperator && !(caller.roles.includes("admin") && caller.tenant === invited.tenant)) {
    throw refusal(
      "ROLE_MISSING",
      `Only the operator, or a principal of ${invited.tenant} with the role admin, may invite. Ask one of them.`,
    );
  }
  // Or a narrow token could get a wider one by inviting.
  if ((await db.findOneOrFail(TokenRow, caller.tokenId)).scopes) {
    throw refusal(
      "SCOPE_MISSING",
      "Invite with an owner token that was not limited to some scopes.",
    );
  }
  const failure = directory().check(invited);
  if (failure) throw refusalOf(failure);

  // One that lapsed opened nothing, so it does not count as a first.
  await db.nativeDelete(TokenRow, { ...invited, lastUsedAt: null, useBy: { $lte: new Date() } });
  const isFirst = (await db.count(TokenRow, { ...invited, actor: Actor.OWNER })) === 0;
  if (!isFirst && !isOperator) {
    throw refusal(
      "ALREADY_INVITED",
      `${nameOf(invited)} already has a token. If it is lost, ask the operator to invite them again.`,
    );
  }
  // Names are unique, so of two first invitations at once only one is made.
  const name = isFirst ? "invitation" : `invitation-${randomUUID().slice(0, 8)}`;
  const useBy = new Date(Date.now() + daysToUse * dayMs);
  const made = await insertToken(db, { ...invited, name, actor: Actor.OWNER, useBy });
  log.info({ by: nameOf(caller), invited: nameOf(invited), token: made.row.id }, "invited");
  return made;
}

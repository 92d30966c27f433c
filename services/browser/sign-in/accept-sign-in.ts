import { raw } from "@mikro-orm/core";
import { refusal } from "#api/refusal";
import { SiteState } from "#proto/errand/site/v1/site_service";
import type { BrowserService } from "../browser-service.ts";
import type { Lease } from "../leases/lease.ts";
import { ProfileRow } from "../profiles/profile-row.ts";
import type { BrowserState } from "../vault/vault.ts";
import { compare, falsePromises, isOtherAccount, misleadingSigns } from "./evidence.ts";
import { accountMismatch, signInRejected, signInUnclear } from "./refusals.ts";
import { visitAsStranger, visitEntry } from "./visit.ts";

/**
 * Stores a state as the profile's next generation, once the entry page has shown evidence with it
 * that it lacks without. Where the page cannot show it either way, `ownerConfirmed` settles it.
 * A refusal leaves the profile as it was. Either way, the lease's tab is replaced.
 */
export async function acceptSignIn(
  { commit, vault }: BrowserService,
  lease: Lease,
  state: BrowserState,
  { ownerConfirmed = false }: { ownerConfirmed?: boolean } = {},
): Promise<void> {
  const { profile } = lease;
  const stranger = await visitAsStranger(await lease.open(undefined), profile);
  const tab = await lease.open(state);
  const visit = await visitEntry(tab, profile, falsePromises(stranger));

  const verdict = compare(visit.signs, stranger);
  if (verdict === "signed-out") throw signInRejected(profile, visit);
  if (isOtherAccount(profile.account, visit.account)) throw accountMismatch(profile, visit.account);
  if (!ownerConfirmed) {
    if (verdict === "unclear") throw signInUnclear(profile, "whether it is signed in");
    if (profile.account && !visit.account)
      throw signInUnclear(profile, `whether ${profile.account} is the one signed in`);
  }

  // The visit may have rotated the cookies that it was given.
  const verified = await tab.state();
  await commit(async (tx, emit) => {
    if (!(await vault.save(tx, profile, lease.id, verified))) {
      throw refusal("LEASE_LOST", `"${profile.name}" changed during the sign-in. Try again.`);
    }
    await tx.nativeUpdate(ProfileRow, profile.id, {
      state: SiteState.READY,
      account: profile.account || visit.account,
      misleadingSigns: misleadingSigns(visit.signs, stranger),
      generation: raw("generation + 1"),
    });
    emit("sign-ins", { profileId: profile.id });
  });
}

import { SiteState } from "#proto/errand/site/v1/site_service";
import type { BrowserService } from "../browser-service.ts";
import type { Lease } from "../leases/lease.ts";
import { ProfileRow } from "../profiles/profile-row.ts";
import { isOtherAccount, judge } from "./evidence.ts";
import { accountMismatch, signInExpired } from "./refusals.ts";
import { followArrivals, look, visitEntry, wasTurnedAway } from "./visit.ts";

/**
 * Runs a load and a read of the lease's tab, and checks the sign-in after them. If they fail because
 * the site turned the tab away, and the sign-in has expired, the refusal says that instead.
 */
export async function whileSignedIn<Result>(
  service: BrowserService,
  lease: Lease,
  read: () => Promise<Result>,
): Promise<Result> {
  const { page } = await lease.tab();
  if (!lease.profile.public) followArrivals(page, lease.profile);
  const result = await read().catch(async (error: unknown) => {
    if (wasTurnedAway(page)) await confirmAtEntry(service, lease);
    throw error;
  });
  await checkSignedIn(service, lease);
  return result;
}

/**
 * After a page has been read: a signed-out page must never pass for an empty feed. A healthy page
 * costs one look. One that raises doubt is settled at the entry page, and then loaded again.
 */
async function checkSignedIn(service: BrowserService, lease: Lease): Promise<void> {
  const { profile } = lease;
  if (!profile.public) {
    const tab = await lease.tab();
    const { signs, account } = await look(tab.page);
    const signedOut = judge(signs, profile.misleadingSigns) === "signed-out";
    if (signedOut || isOtherAccount(profile.account, account)) {
      const address = tab.page.url();
      await confirmAtEntry(service, lease);
      // What was read stands, even if its page will not load a second time.
      await tab.goto(address).catch(() => {});
    }
  }
  lease.healthy = true;
}

/** Only the entry page can sign a profile out. Any other may ask for a password for its own reasons. */
async function confirmAtEntry({ db }: BrowserService, lease: Lease): Promise<void> {
  const { profile } = lease;
  const { id, generation, misleadingSigns } = profile;
  lease.healthy = false;
  const visit = await visitEntry(await lease.tab(), profile, misleadingSigns);
  const signedOut = judge(visit.signs, misleadingSigns) === "signed-out";
  if (signedOut || isOtherAccount(profile.account, visit.account)) {
    await db.nativeUpdate(ProfileRow, { id, generation }, { state: SiteState.SIGN_IN_NEEDED });
    throw signedOut ? signInExpired(profile, visit) : accountMismatch(profile, visit.account);
  }
  lease.healthy = true;
}

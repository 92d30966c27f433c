import { hasReason } from "#api/refusal";
import { SiteState } from "#proto/errand/site/v1/site_service";
import type { BrowserService } from "../browser-service.ts";
import type { Lease } from "../leases/lease.ts";
import { linkBookOf } from "../links/link-book.ts";
import { baselineFor, knownAccount, SiteRow } from "../sites/site-row.ts";
import { chooseAccount, findAccount, isGuess } from "./account.ts";
import { arrivalOf, beganAtEntry, followArrivals, signsOfArrival } from "./arrivals.ts";
import { isChallenge, judge, judgeAgain, looksSignedOut } from "./evidence.ts";
import {
  accountMismatch,
  noLongerPublic,
  signGone,
  signInExpired,
  siteTrouble,
} from "./refusals.ts";
import { look, type Visit, visitEntry, watch } from "./visit.ts";

/**
 * Runs a load and a read of the lease's tab, and checks the sign-in after them: a signed-out page must
 * never pass for an empty feed. A healthy page costs one look. One that raises doubt is settled at the
 * entry page. `read` may load several pages, and is run again if it met a passing sign-out there.
 */
export async function whileSignedIn<Result>(
  service: BrowserService,
  lease: Lease,
  read: () => Promise<Result>,
  mayRepeat = true,
): Promise<Result> {
  const { site } = lease;
  const tab = await lease.tab();
  const { page } = tab;
  followArrivals(page, site);
  const result = await read().catch(async (error: unknown) => {
    const arrival = arrivalOf(page);
    if (site.public) {
      throw arrival.status === 401 && beganAtEntry(page, site) ? noLongerPublic(site) : error;
    }
    // Some sites send a visitor whose sign-in has ended to their address for signing out.
    if (signsOfArrival(arrival).length > 0 || hasReason(error, "LINK_ACTS"))
      await confirmAtEntry(service, lease);
    throw error;
  });

  if (site.public) {
    lease.healthy = true;
  } else if (beganAtEntry(page, site)) {
    // A page's header may fill in later than its list.
    const isWorthAReload = (one: Visit) =>
      mayRepeat && judge(one.signs, site.misleadingSigns) === "signed-out";
    const visit = await watch(page, (one) => isHealthy(site, one) || isWorthAReload(one));
    lease.healthy = isHealthy(site, visit);
    if (!lease.healthy) {
      if (!mayRepeat) throw signGone(site, visit);
      await confirmAtEntry(service, lease);
      return whileSignedIn(service, lease, read, false);
    }
    await learnFrom(service, site, visit);
  } else if (raisesDoubt(site, await look(page))) {
    const address = page.url();
    await confirmAtEntry(service, lease);
    // What was read stands, even if its page will not load a second time. An address that acts
    // was approved for one load only.
    if (!linkBookOf(lease).effectOf(address)) await tab.goto(address).catch(() => {});
  } else {
    lease.healthy = true;
  }
  return result;
}

/**
 * Only the entry page can sign a site out. Any other may ask for a password for its own reasons.
 * The stored state is kept, since what looks like a sign-out may pass.
 */
export async function confirmAtEntry({ db }: BrowserService, lease: Lease): Promise<Visit> {
  const { site } = lease;
  const { id, generation } = site;
  lease.healthy = false;
  const isSignedIn = (one: Visit) => verdictOn(site, one) === "signed-in";
  const visit = await visitEntry(await lease.tab(), site, isSignedIn);
  const verdict = verdictOn(site, visit);
  if (isTrouble(site, visit)) throw siteTrouble(site, visit);
  const other = otherAccountOn(site, visit);
  if (verdict === "signed-out" || other) {
    await db.nativeUpdate(SiteRow, { id, generation }, { state: SiteState.SIGN_IN_NEEDED });
    throw other && verdict !== "signed-out"
      ? accountMismatch(site, other)
      : signInExpired(site, visit);
  }
  if (verdict === "unclear") throw signGone(site, visit);
  lease.healthy = true;
  return visit;
}

export function verdictOn(site: SiteRow, visit: Visit) {
  return judgeAgain(visit, site.misleadingSigns, baselineFor(site));
}

function isHealthy(site: SiteRow, visit: Visit): boolean {
  const verdict = verdictOn(site, visit);
  return (verdict === "signed-in" || verdict === "as-confirmed") && !otherAccountOn(site, visit);
}

/** Off the entry page a missing sign means little, since many pages come without the site's header. */
function raisesDoubt(site: SiteRow, visit: Visit): boolean {
  const verdict = judge(visit.signs, site.misleadingSigns);
  const baseline = baselineFor(site);
  if (verdict === "unclear" && baseline && looksSignedOut(visit, baseline)) return true;
  return verdict === "signed-out" || otherAccountOn(site, visit) !== undefined;
}

/** Whether the entry page is in trouble of its own, which a new sign-in would not cure. */
function isTrouble(site: SiteRow, visit: Visit): boolean {
  const { signs, status = 0 } = visit;
  const verdict = verdictOn(site, visit);
  if (status < 400) return verdict === "unclear" && isChallenge(signs);
  if (verdict !== "signed-out" || signsOfArrival(visit).length === 0) return true;
  // A 404 with no word of signing in is a sign-out only where a stranger was given one too.
  const toStranger = baselineFor(site)?.signedOut?.signs;
  const isPlain404 =
    status === 404 && judge(signs.filter((sign) => sign !== "not-found")) === "unclear";
  return isPlain404 && toStranger !== undefined && !toStranger.includes("not-found");
}

function otherAccountOn(site: SiteRow, { accounts }: Visit): string | undefined {
  const known = knownAccount(site);
  const found = known && !isGuess(known) ? findAccount(known, accounts) : undefined;
  return found?.isOther ? found.name : undefined;
}

/** A sign-in from before 0.3.0 gets its baseline at its next good read. */
async function learnFrom({ db }: BrowserService, site: SiteRow, visit: Visit): Promise<void> {
  if (baselineFor(site) || verdictOn(site, visit) !== "signed-in") return;
  const { id, generation, url } = site;
  const known = knownAccount(site);
  const found = known ? findAccount(known, visit.accounts) : chooseAccount(visit.accounts, []);
  await db.nativeUpdate(
    SiteRow,
    { id, generation },
    {
      baseline: { url, signedIn: { signs: visit.signs, marks: [] } },
      ...(found && !isGuess(found) && { account: found.name, accountSource: found.source }),
    },
  );
}

import { getDomain } from "tldts";
import { readField } from "#api/field-problems";
import { refusal } from "#api/refusal";
import { type EditSiteRequest, SiteState } from "#proto/errand/site/v1/site_service";
import type { SiteRow } from "../sites/site-row.ts";
import { joinOrigins, originsOfEntry, parseWebAddress } from "../sites/web-address.ts";

export interface EditPlan {
  fields: Pick<SiteRow, "url" | "origins" | "public" | "itemSelector" | "state" | "generation">;
  /** Why a stored sign-in cannot be kept, if it cannot. */
  whySignInIsLost?: string;
}

/** What an edit makes of a site. */
export function planEdit(site: SiteRow, edit: EditSiteRequest): EditPlan {
  const entry = readField("url", () => parseWebAddress(edit.url ?? site.url));
  const origins = originsAfter(site, entry, edit);
  const isPublic = edit.public ?? site.public;
  const whySignInIsLost = findSignInLoss(site, entry, origins, isPublic);

  const isSameEntry = entry.href === site.url && isPublic === site.public;
  const staysVerified = isSameEntry && !whySignInIsLost;
  const unverifiedState = isPublic ? SiteState.READY : SiteState.SIGN_IN_NEEDED;
  // A lease that is ended cannot save the cookies that its site has just rotated. So one is left
  // to finish after an edit that takes nothing away from it: a new selector, or one more origin.
  const keepsLeases = staysVerified && site.origins.every((one) => origins.includes(one));
  return {
    fields: {
      url: entry.href,
      origins,
      public: isPublic,
      itemSelector: edit.itemSelector?.trim() ?? site.itemSelector,
      state: staysVerified ? site.state : unverifiedState,
      generation: site.generation + (keepsLeases ? 0 : 1),
    },
    whySignInIsLost,
  };
}

function originsAfter(site: SiteRow, entry: URL, edit: EditSiteRequest): string[] {
  const originOf = (address: string) => parseWebAddress(address).origin;
  const oldEntryOrigins = originsOfEntry(new URL(site.url));
  const kept = site.origins.includes(entry.origin)
    ? site.origins
    : [...originsOfEntry(entry), ...site.origins.filter((one) => !oldEntryOrigins.includes(one))];
  const removed = readField("remove_origins", () => {
    const origins = edit.removeOrigins.map(originOf);
    for (const origin of origins) checkRemovable(origin);
    return origins;
  });
  return readField("add_origins", () =>
    joinOrigins(
      kept.filter((origin) => !removed.includes(origin)),
      edit.addOrigins.map(originOf),
    ),
  );

  function checkRemovable(origin: string): void {
    if (origin === entry.origin) {
      throw refusal("INVALID_REQUEST", `${origin} is the entry page's origin, so it must stay.`);
    }
    if (!kept.includes(origin) && !site.origins.includes(origin)) {
      throw refusal(
        "INVALID_REQUEST",
        `${origin} is not an origin of "${site.name}", which has ${site.origins.join(", ")}.`,
      );
    }
  }
}

function findSignInLoss(site: SiteRow, entry: URL, origins: string[], isPublic: boolean) {
  if (isPublic) return site.public ? undefined : "a public site keeps no sign-in";
  if (!site.origins.includes(entry.origin)) return `it was not made for ${entry.origin}`;
  const stranger = origins.find((origin) => getsOthersCookies(origin, site.origins));
  return stranger && `its cookies would also be sent to ${stranger}`;
}

/**
 * A cookie names a host or a domain, but no port or scheme. So a browser would send a site's cookies
 * to another server on the same domain, or over plain HTTP, though they were never meant for that.
 */
function getsOthersCookies(origin: string, known: string[]): boolean {
  const domainOf = ({ hostname }: URL) =>
    getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
  const url = new URL(origin);
  const relatives = known
    .map((one) => new URL(one))
    .filter((one) => domainOf(one) === domainOf(url));
  return (
    relatives.length > 0 &&
    !relatives.some(({ protocol, port }) => protocol === url.protocol && port === url.port)
  );
}

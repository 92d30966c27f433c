import { failureOf, hasReason, refusal } from "#api/refusal";
import { linksIn } from "#observation/refs";
import { renderPages } from "#observation/render";
import { isSiteLimited } from "#policy/site-limit";
import type { Caller } from "#proto/errand/common/v1/caller";
import type { ReadSiteRequest } from "#proto/errand/site/v1/site_service";
import type { BrowserService } from "../browser-service.ts";
import { checkNotDenied } from "../links/denials.ts";
import { admitRead, isOwnersOwn, linkAt, type Visitor } from "../links/loads.ts";
import { readScreened } from "../reader/read-screened.ts";
import type { SiteRow } from "../sites/site-row.ts";
import { keepRefs, keptLink, nextRefOf } from "./kept-refs.ts";

export function checkReadRequest(caller: Caller, request: ReadSiteRequest): void {
  if (request.ref && request.url) throw refusal("INVALID_REQUEST", "Give url or ref, not both.");
  // A selector can test an attribute a letter at a time, and so spell out a token that is withheld.
  if (request.itemSelector !== undefined && isSiteLimited(caller))
    throw refusal("OWNER_REQUIRED", "Only an owner's token may try a selector.");
}

/** `site read` and MCP's `read_site`: what a model would be given, under a lease that has no run. */
export async function readForCaller(
  service: BrowserService,
  caller: Caller,
  site: SiteRow,
  request: ReadSiteRequest,
) {
  const keepsRefs = request.keepRefs || request.ref > 0 || isSiteLimited(caller);
  const observation = await service.leases.borrow(site, async (lease) => {
    const visitor = { service, lease, caller, tool: "read_site" } as const;
    if (keepsRefs) return readKeepingRefs(visitor, request);
    const link = await linkAt(lease, request.url);
    await admitRead(visitor, link);
    return readScreened(visitor, { ...request, url: link.url });
  });
  const pages = renderPages(observation);
  const text = (request.all ? pages : pages.slice(0, 1)).map((page) => page.text).join("\n");
  const items = observation.blocks.flatMap(({ item }) =>
    item ? [{ url: item.url, text: item.text }] : [],
  );
  return { text, links: linksIn(text, observation.links), items };
}

async function readKeepingRefs(visitor: Visitor & { caller: Caller }, request: ReadSiteRequest) {
  const { service, lease, caller } = visitor;
  const holder = { db: service.db, lease, tokenId: caller.tokenId };
  async function admitKeptLink() {
    const { link, isOffered } = await keptLink(holder, request);
    if (!isOwnersOwn(visitor)) checkNotDenied(service, "read_site", link.url);
    await admitRead(visitor, link, isOffered ? "offered" : "written");
    return link;
  }
  const link = await admitKeptLink().catch(async (error) => {
    await auditRefusal(visitor, request, error);
    throw error;
  });
  const firstRef = await nextRefOf(holder);
  const observation = await readScreened(visitor, { ...request, url: link.url, firstRef });
  await keepRefs(holder, observation);
  return observation;
}

/** What a lent token tried is on record too. A link goes by its ref, since its address may hold a secret. */
async function auditRefusal(
  { service, lease: { site }, caller, tool }: Visitor & { caller: Caller },
  { ref, url }: ReadSiteRequest,
  error: unknown,
): Promise<void> {
  // Consent records its own refusals, and a fault is none.
  const isLeftOut = hasReason(error, "OTHER_SOURCE_READ", "SERVICE_UNAVAILABLE", "INTERNAL");
  if (isLeftOut || !isSiteLimited(caller)) return;
  await service.consent.recordLoad({
    by: { case: "caller", value: caller },
    tool,
    load: {
      siteName: site.name,
      account: site.account,
      url: ref ? `link ${ref}` : url || site.url,
    },
    denial: failureOf(error),
  });
}

// What must happen before the lease's tab loads an address that a caller has chosen.

import { create } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { refusal } from "#api/refusal";
import { isSiteLimited } from "#policy/site-limit";
import type { ToolName } from "#policy/tool-table";
import { BrowserActionSchema, Gesture, Sensitivity } from "#proto/errand/approval/v1/action";
import type { Caller } from "#proto/errand/common/v1/caller";
import type { BrowserService } from "../browser-service.ts";
import { whyOutOfReach } from "../chromium/reach.ts";
import type { Lease } from "../leases/lease.ts";
import { effects, type Link, type LinkEffect, linkBookOf } from "./link-book.ts";
import { whyNotRedirect } from "./redirects.ts";
import { cookiesOf } from "./scan-links.ts";
import { createTextScreen } from "./screen.ts";
import { askToLoad } from "./second-source.ts";

/** A lease in use: by one of a run's tools, or by whoever called `site read`. */
export interface Visitor {
  service: BrowserService;
  lease: Lease;
  tool: ToolName;
  /** Only for a lease that has no run. */
  caller?: Caller;
}

/** The operator's denials bind every reader but the owner in person. */
export function isOwnersOwn({ lease, caller }: Visitor): boolean {
  return !lease.runId && !(caller && isSiteLimited(caller));
}

/** The link that a URL or a path on the site stands for. With neither, the entry page. */
export async function linkAt(lease: Lease, address: string): Promise<Link> {
  const { site } = lease;
  if (!address) return { url: site.url };
  const url = URL.parse(address, site.url);
  if (!url) throw refusal("INVALID_REQUEST", "That is neither a web address nor a path.");
  checkInReach(lease, url.href);
  const book = linkBookOf(lease);
  book.learnCookies(await cookiesOf(await lease.tab()));
  return { ...book.byAddress(url.href), written: url.href };
}

export function checkInReach({ site }: Lease, url: string): void {
  const outOfReach = whyOutOfReach(new URL(url), site, "site");
  if (outOfReach) throw outOfReach;
}

/**
 * Refuses a link that acts, and puts any other signed-in load off the entry page on the audit trail.
 * That comes first, so that no load can go unrecorded. Consent also decides on an address that a run
 * has written or picked, and on every load of a token that is limited to some sites. A list's next
 * page is the reader's own choice.
 */
export async function admitRead(
  visitor: Visitor,
  { url, effect }: Link,
  choice: "written" | "offered" | "next page" = "written",
): Promise<void> {
  const { service, lease, tool, caller } = visitor;
  if (effect) {
    throw refusal(
      "LINK_ACTS",
      `Nothing was loaded: that link ${effects[effect]}, so loading it is an action. Open it in your own browser, or approve it in a conversation.`,
    );
  }
  const { site, runId } = lease;
  const book = linkBookOf(lease);
  await guardRedirects(lease, url);
  // Only the very address counts as the entry page here, since a page's script can read a fragment.
  if (runId && choice !== "next page" && url !== site.url)
    return askToLoad(visitor, url, choice === "offered");
  const load = { siteName: site.name, account: site.account, url: book.withoutSecrets(url) };
  if (caller && isSiteLimited(caller)) {
    const isGiven = choice === "next page" || url === site.url;
    const isOffered = choice === "offered";
    await service.consent.admitTokenLoad({ caller, siteId: site.id, load, isGiven, isOffered });
    return;
  }
  if (site.public || book.isEntry(url)) return;
  await service.consent.recordLoad({
    by: runId ? { case: "runId", value: runId } : { case: "caller", value: assertDefined(caller) },
    tool,
    load,
  });
}

/** The entry page is the owner's choice, and where it leads is how an ended sign-in is known. */
async function guardRedirects(lease: Lease, url: string): Promise<void> {
  const book = linkBookOf(lease);
  if (book.isEntry(url)) return;
  const tab = await lease.tab();
  tab.guardedRead = { url: new URL(url).href, whyNot: (to) => whyNotRedirect(book, url, to) };
}

/**
 * What consent is asked about a link that acts. A page's link is named by its words, since its URL may
 * hold a token. An address that the run wrote is shown whole, since it may hold what the run has read.
 */
export function describeLoad(lease: Lease, link: Link, effect: LinkEffect) {
  const { site } = lease;
  const book = linkBookOf(lease);
  const screen = createTextScreen(book);
  const shown = new URL(book.withoutSecrets(link.url));
  // A link that no page has shown has no words. Its path is then the run's own, and tells it nothing.
  const name = link.label ?? shown.pathname;
  const context = [
    link.item && `In ${JSON.stringify(link.item)}`,
    `The link ${effects[effect]}`,
    link.written && `The run wrote its address: ${JSON.stringify(link.written)}`,
  ];
  return create(BrowserActionSchema, {
    profileId: site.id,
    generation: site.generation,
    siteName: site.name,
    account: site.account,
    url: shown.origin,
    gesture: Gesture.LOAD,
    control: {
      role: "link",
      name: screen(name),
      context: context.filter(Boolean).join(". "),
      fingerprint: book.fingerprintOf(link.url),
    },
    sensitivity: Sensitivity.SENSITIVE,
  });
}

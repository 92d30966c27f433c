import { handleAt } from "#sites/adapter";
import { words as vocabulary } from "#sites/sign-in-words";
import { isOnSite } from "../chromium/reach.ts";
import { signedFingerprintOf } from "../hash.ts";
import type { Lease } from "../leases/lease.ts";
import type { SiteRow } from "../sites/site-row.ts";
import { learnSecrets } from "./learn-secrets.ts";
import { parametersOf, segmentsOf } from "./parameters.ts";
import type { LinkScan } from "./scan-links.ts";
import {
  type Cookie,
  carriesSessionId,
  carriesToken,
  noSecrets,
  withoutSecrets,
} from "./secrets.ts";
import { labelIsMeant, namesAChange, signsOut } from "./wording.ts";

/** Why loading an address is an action, in words that follow "The link". */
export const effects = {
  signOut: "signs out",
  token: "carries a token of the session",
  method: "is marked as one that changes something",
  change: "has an address that names a change",
} as const;

export type LinkEffect = keyof typeof effects;

export interface Link {
  /** As the page has it. It never leaves this service. */
  url: string;
  /** Absent for a read. */
  effect?: LinkEffect;
  /** For a link that acts: its words, and those of its item. */
  label?: string;
  item?: string;
  /** If a caller gave an address in place of a ref: that address, which may carry anything. */
  written?: string;
}

const { signOutLabel } = vocabulary;

/** What one lease has learnt of its site's links: which of them act, and which values are secret. */
export class LinkBook {
  secrets = noSecrets;
  readonly byRef = new Map<number, Link>();
  /** The real URL of each link that is a read, by the URL that was given out for it. */
  private readonly reads = new Map<string, string>();
  /** Links that act by their markup, which their address alone does not tell. By `pathKey`. */
  private readonly marked = new Map<string, Map<string, Link>>();

  constructor(
    private readonly site: Pick<SiteRow, "url" | "origins">,
    private readonly key: Buffer,
  ) {
    this.addRead(site.url);
  }

  learnCookies(cookies: Cookie[]): void {
    this.secrets = learnSecrets(this.secrets, { cookies, tokens: [] }, []);
  }

  learn(scan: LinkScan, itemUrls: string[] = []): void {
    const ownUrls = scan.links.map(({ url }) => url).filter((url) => isOnSite(this.site, url));
    this.secrets = learnSecrets(this.secrets, scan, [ownUrls, itemUrls]);
    for (const { url, label, hasMethod, isInMenu } of scan.links) {
      const shown = URL.parse(this.withoutSecrets(url));
      // A link to the page that it is on leaves the work to a script, and loading it does nothing.
      if (!shown || withoutAnchor(url) === withoutAnchor(scan.url)) continue;
      const words = label.trim().replace(/\s+/g, " ");
      if (signOutLabel.test(words) && labelIsMeant(shown, isInMenu))
        this.addMarked({ url, effect: "signOut", label: words });
      else if (hasMethod) this.addMarked({ url, effect: "method", label: words });
    }
  }

  addMarked(link: Link): void {
    const shown = this.withoutSecrets(link.url);
    const links = this.marked.get(pathKey(shown)) ?? new Map<string, Link>();
    if (links.get(shown)?.effect !== "signOut") links.set(shown, link);
    this.marked.set(pathKey(shown), links);
  }

  addRead(url: string): void {
    this.reads.set(withoutAnchor(this.withoutSecrets(url)), withoutAnchor(url));
  }

  /** For an address as it was given out, which must not replace the real one with its session id. */
  addKnownRead(shown: string): void {
    if (!this.reads.has(withoutAnchor(shown))) this.addRead(shown);
  }

  withoutSecrets(url: string): string {
    return withoutSecrets(url, this.secrets);
  }

  /** What a link is known by after a reload, which may renew its token or session id. */
  fingerprintOf(url: string): string {
    return signedFingerprintOf(this.key, this.withoutSecrets(url));
  }

  /** Whether a page of this site offered this very address, under any lease. No caller can forge that. */
  wasOffered(address: string, fingerprint: string | undefined): boolean {
    return fingerprint?.split(".")[0] === signedFingerprintOf(this.key, address);
  }

  isEntry(url: string): boolean {
    const [one, entry] = [url, this.site.url].map((each) => this.withoutSecrets(each));
    return withoutAnchor(one ?? "") === withoutAnchor(entry ?? "");
  }

  /** What loading the address of a plain link would do. The entry page is the owner's choice, and a read. */
  effectOf(url: string): LinkEffect | undefined {
    const parsed = URL.parse(url);
    if (!parsed?.protocol.startsWith("http")) return undefined;
    if (withoutAnchor(url) === withoutAnchor(this.site.url)) return undefined;
    const marked = this.markedAs(url).map(({ effect }) => effect);
    if ((isOnSite(this.site, url) && signsOut(parsed)) || marked.includes("signOut"))
      return "signOut";
    if (carriesToken(url, this.secrets)) return "token";
    if (!namesAChange(parsed)) return undefined;
    if (marked.length > 0) return "method";
    // Older software guards its actions with the session id itself.
    return carriesSessionId(url, this.secrets) ? "token" : undefined;
  }

  /** The link that an address stands for, when a caller gives it in place of a ref. */
  byAddress(url: string): Link {
    const read = this.reads.get(withoutAnchor(url));
    const real = read ? read + url.slice(withoutAnchor(url).length) : url;
    const effect = this.effectOf(real);
    if (read && !effect) return { url: real };
    // Loading the address of "Delete" only shows the thing, if a plain link leads there too.
    const marked = this.markedAs(url).find(
      (link) => effect || !this.reads.has(withoutAnchor(this.withoutSecrets(link.url))),
    );
    if (marked) return { ...marked, url };
    // No page has shown this address, so only its words can tell. On X, a verb may be a handle.
    const isGuessedChange =
      isOnSite(this.site, url) && !handleAt(url) && namesAChange(new URL(url));
    return { url: real, effect: effect ?? (isGuessedChange ? "change" : undefined) };
  }

  /** A page's own address, fit to leave this service. An action may have led to that of a link that acts. */
  pageUrl(url: string): string {
    const shown = this.withoutSecrets(url);
    const isLink = [...this.byRef.values()].some(
      (link) => link.url === url && link.effect === "token",
    );
    const isKnownRead = this.reads.has(withoutAnchor(shown));
    const isWithheld = this.byAddress(shown).effect || (isLink && !isKnownRead);
    return isWithheld ? `${new URL(url).origin}/#address-withheld` : shown;
  }

  /** Another spelling of a link's path, or one more parameter, still makes the same request. */
  private markedAs(url: string): Link[] {
    const links = this.marked.get(pathKey(this.withoutSecrets(url))) ?? [];
    const given = parametersOf(url);
    return [...links].flatMap(([shown, link]) => {
      const isCovered = parametersOf(shown).every(({ name, value }) =>
        given.some((one) => one.name === name && one.value === value),
      );
      return isCovered ? [link] : [];
    });
  }
}

/** A `#/route` names a page, and any other fragment a place on it. */
function withoutAnchor(url: string): string {
  return url.replace(/#(?![/!]).*/s, "");
}

function pathKey(address: string): string {
  const url = URL.parse(address);
  return url ? JSON.stringify([url.origin, segmentsOf(url)]) : address;
}

const books = new WeakMap<Lease, LinkBook>();

export function linkBookOf(lease: Lease): LinkBook {
  const book = books.get(lease) ?? new LinkBook(lease.site, lease.linkKey());
  books.set(lease, book);
  return book;
}

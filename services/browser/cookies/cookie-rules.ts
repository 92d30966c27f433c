import { getDomain } from "tldts";
import { domainMatch } from "tough-cookie";
import type { Cookie } from "./cookie.ts";

/** The part of a host that someone can own. Null for a public suffix, an address or `localhost`. */
const ownedDomainOf = (host: string) => getDomain(host, { allowPrivateDomains: true });

/** Whether a name is safe to show and to send. A stranger one may be a misplaced value. */
export function isCookieName(name: string): boolean {
  return /^[^\p{C};=]{1,256}$/u.test(name);
}

/** The cookie as a browser would have stored it. */
export function normalise(cookie: Cookie, hosts: string[]): Cookie {
  // No host is longer, and Punycode takes quadratic time.
  const isShort = cookie.domain.length <= 253;
  const domain = (isShort && URL.parse(`https://${cookie.domain}`)?.hostname) || "";
  return {
    ...cookie,
    domain,
    hostOnly: cookie.hostOnly || (hosts.includes(domain) && !ownedDomainOf(domain)),
    // Other browsers export None for a cookie that set nothing. Chromium drops it unless it is Secure.
    sameSite: cookie.sameSite === "None" && !cookie.secure ? "Lax" : cookie.sameSite,
  };
}

/**
 * Why a cookie is not imported for a site with these hosts, if it is not. Chromium refuses a whole
 * batch for one cookie that breaks its rules, so they are applied here, one cookie at a time.
 */
export function reasonToSkip(cookie: Cookie, hosts: string[], now: Date): string | undefined {
  const { name, value, path, expires, partition } = cookie;
  if (!hosts.some((host) => belongsTo(cookie, host))) return "for another site";
  if (partition && !hosts.some((host) => isPartitionOf(partition.topLevelSite, host)))
    return "partitioned under another site";
  if (expires !== undefined && expires * 1000 <= now.getTime()) return "expired";
  if (/[\p{Cc}\p{Cs};]/u.test(value)) return "its value has a character that a cookie cannot hold";
  if (Buffer.byteLength(name + value) > 4096) return "past a cookie's limit of 4,096 bytes";
  if (!isCookiePath(path)) return "its path is not a URL path";
  if (partition && !cookie.secure) return "a partitioned cookie must be Secure";
  return brokenPrefixRule(cookie);
}

/** A cookie that the host is sent, or one of a subdomain that its pages may call, such as its API. */
function belongsTo({ domain, hostOnly }: Cookie, host: string): boolean {
  if (domain === host) return true;
  const owned = ownedDomainOf(domain);
  if (!owned || owned !== ownedDomainOf(host)) return false;
  return Boolean(domainMatch(domain, host) || (!hostOnly && domainMatch(host, domain)));
}

function isPartitionOf(topLevelSite: string, host: string): boolean {
  const site = ownedDomainOf(host) ?? host;
  return topLevelSite === `https://${site}` || topLevelSite === `http://${site}`;
}

function isCookiePath(path: string): boolean {
  return (
    /^\/[^;^|]{0,1023}$/.test(path) && URL.parse(`https://host.invalid${path}`)?.pathname === path
  );
}

function brokenPrefixRule({ name, secure, httpOnly, hostOnly, path }: Cookie): string | undefined {
  if (/^__(Secure|Host|Http)-/i.test(name) && !secure) return "its prefix needs Secure";
  if (/^__Host-/i.test(name) && !(hostOnly && path === "/"))
    return "its prefix needs the path / and no subdomains";
  if (/^__(Host-)?Http-/i.test(name) && !httpOnly) return "its prefix needs HttpOnly";
  return undefined;
}

import type { ConnectError } from "@connectrpc/connect";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import type { SiteRow } from "../sites/site-row.ts";

/** `site` keeps to the site's origins. The others may visit any HTTPS one, and `owner` keeps pop-ups. */
export type Reach = "site" | "guest" | "owner";

/** Whether an address is on one of the site's origins. Anything but a whole URL is not. */
export function isOnSite({ origins }: Pick<SiteRow, "origins">, url: string): boolean {
  return origins.includes(URL.parse(url)?.origin ?? "");
}

/** Why a tab may not show a URL, if that is so. Whether its address is public is the proxy's question. */
export function whyOutOfReach(url: URL, site: SiteRow, reach: Reach): ConnectError | undefined {
  if (url.protocol !== "https:" && url.protocol !== "http:") {
    return refusal(
      "ORIGIN_NOT_ALLOWED",
      `Only web pages can be opened, not ${url.protocol} addresses.`,
    );
  }
  if (site.origins.includes(url.origin)) return undefined;
  if (reach === "site") {
    return refusal(
      "ORIGIN_NOT_ALLOWED",
      `${url.origin} is outside ${site.name}. If it is part of the site, admit it.`,
      nextStep("ADMIT_ORIGIN", site.name),
    );
  }
  return url.protocol === "https:"
    ? undefined
    : refusal("ORIGIN_NOT_ALLOWED", `${url.origin} is not HTTPS, so it is not opened.`);
}

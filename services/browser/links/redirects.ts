import type { ConnectError } from "@connectrpc/connect";
import { refusal } from "#api/refusal";
import { effects, type LinkBook } from "./link-book.ts";
import { namesAChange } from "./wording.ts";

/**
 * Why a read of `from` may not go on to `to`, by a redirect or by its page's script. Anyone who can post
 * a link may point a site's own short link or "leaving" page at an address that acts. A token alone is
 * no reason: only the site can add it, and it does so for downloads and for renewing a sign-in.
 */
export function whyNotRedirect(book: LinkBook, from: string, to: string): ConnectError | undefined {
  const { effect } = book.byAddress(to);
  // An address that was admitted with such a name may only be getting its final slash.
  const gainsAChange = namesAChange(new URL(to)) && !namesAChange(new URL(from));
  if (!effect || (effect !== "signOut" && !gainsAChange)) return undefined;
  return refusal(
    "LINK_ACTS",
    `That link was not followed to its end: it leads on to one that ${effects[effect]}. Open it in your own browser.`,
  );
}

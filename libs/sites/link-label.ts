import { handleOfProfileUrl } from "./x.ts";

/** Whether a link's label already ends in the handle of the profile that it leads to. */
export function endsInItsHandle(label: string, href: string): boolean {
  const handle = handleOfProfileUrl(href);
  return handle !== undefined && ` ${label}`.toLowerCase().endsWith(` @${handle.toLowerCase()}`);
}

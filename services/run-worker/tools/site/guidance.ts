import { assertDefined } from "#api/assert-defined";
import { holds } from "#policy/scopes";
import { ReportMode } from "#proto/errand/common/v1/execution";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import type { Site } from "#proto/errand/site/v1/site_service";
import { adapterFor } from "#sites/adapter";

/** The system prompt's lines on a run's sites. Each costs tokens on every call, so each is given only where it applies. */
export function siteGuidance({ task, caller }: Seed, sites: Site[]): string[] {
  const mayAct = holds(assertDefined(caller), "browser.act");
  const mayBeQuiet = !!task && task.report !== ReportMode.ALL;
  const lines = [
    `You can read, as the owner sees it: ${sites.map(describeSite).join("; ")}.`,
    task
      ? "This is a scheduled task: nobody is there to answer a question. Errand has read each entry page, and gives it after the instruction. Answer from that, unless the instruction needs another page."
      : "Read a site before you say anything about it.",
    sites.length > 1 && "Cover them in one answer, and tell a story that several have once.",
    "Pages show a link as label[12], and an item as a line that starts with its own link: - [12].",
    task
      ? "Link the items that you mention, as [label](12); never write a URL."
      : "Link the items that you mention, as [label](12). A URL in this conversation's messages may be cited, or read as a path, just as it stands; never write any other.",
    sites.some(({ url }) => adapterFor(url)) &&
      "Link the posts that you mention. Link a person's profile only to recommend following them.",
    !mayAct && "You cannot click or type. Say what you could not reach because of that.",
    mayBeQuiet &&
      "Items that earlier runs were shown are left out. With nothing to report, call nothing_new.",
    mayBeQuiet && mayAct && "What the instruction asks you to do is due on an unchanged page too.",
  ];
  return lines.filter((line) => typeof line === "string");
}

function describeSite({ name, url, origins }: Site): string {
  return `${name} at ${url} (origins: ${origins.join(", ")})`;
}

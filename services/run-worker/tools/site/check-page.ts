import { assertDefined } from "#api/assert-defined";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { withoutRefs } from "#observation/refs";
import { ListEnd, type Observation } from "#proto/errand/browser/v1/observation";
import type { Memory } from "./seen/memory.ts";
import { hasOlderListGone } from "./seen/older-records.ts";
import { hasList, judgePage } from "./seen/page-kind/judge-page.ts";
import { findNormalPages, keepUnexpectedPage } from "./seen/page-kind/page-kinds.ts";
import { contentOf, type Portrait, portraitOf } from "./seen/page-kind/portrait.ts";
import { readsOf } from "./seen/page-read.ts";
import type { SiteRun } from "./site-run.ts";
import { troubleIdOf } from "./trouble-id.ts";

const maxQuoteLength = 240;

const troubles = {
  blank: "The page is blank.",
  "sign-in": "The page only asks for a password or a code.",
  "robot-check": "The page only checks whether its visitor is a robot.",
  "list-gone": "The page no longer has its list.",
  "other-page": "The page is of another kind than on the last good read.",
};

/**
 * Fails a task's run if the page that it loaded from `url` is not the kind that it knows there. Returns
 * the portrait to judge later reads by, unless this page is only an exception that the owner accepted.
 */
export async function checkPage(
  { worker, seed, site, transcript }: SiteRun,
  url: string,
  observation: Observation,
  { pageId, older }: Memory,
): Promise<Portrait | undefined> {
  const portrait = portraitOf(observation);
  const { usual, accepted } = await findNormalPages(worker.db, assertDefined(seed.task).id, pageId);
  let verdict = judgePage(portrait, usual, accepted);
  if (verdict === "usual" && !usual && hasOlderListGone(url, observation, older))
    verdict = "list-gone";
  const isLoading = observation.listEnd === ListEnd.DEADLINE && !hasList(portrait);
  if (verdict === "usual") return isLoading ? undefined : portrait;
  // A model that has read its site may try another address, and find nothing there.
  const isAside = !usual && verdict !== "list-gone" && readsOf(transcript.toolSteps()).length > 0;
  if (verdict === "accepted" || isAside) return undefined;
  if (isLoading) throw stillLoading(observation);

  const id = troubleIdOf(seed, site.id);
  await keepUnexpectedPage(worker.db, seed, { id, pageId, portrait });
  throw refusal(
    "PAGE_UNEXPECTED",
    `${troubles[verdict]} ${quote(observation)} If that is normal, as an empty inbox is, say so.`,
    nextStep("ACCEPT_PAGE", id),
  );
}

export function stillLoading(observation: Observation) {
  return refusal(
    "READ_INCOMPLETE",
    `The page was still loading when the read ran out of time. ${quote(observation)} Run the task again later.`,
  );
}

/** Backticks go, since a message's own mark a command for the owner to run. */
function quote(observation: Observation): string {
  const title = withoutRefs(observation.title);
  const lines = [title, ...contentOf(observation).split("\n")].map((line) => line.trim());
  const text = [...new Set(lines.filter(Boolean))].join(" · ").replace(/[`“”]/g, "'");
  const start = [...text.slice(0, 2 * maxQuoteLength)].slice(0, maxQuoteLength).join("");
  return text ? `It showed: “${start}${start === text ? "" : "…"}”.` : "It showed nothing.";
}

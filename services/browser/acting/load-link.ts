import { failureOf, hasReason, refusal } from "#api/refusal";
import { effects, type Link, type LinkEffect } from "../links/link-book.ts";
import { describeLoad, type Visitor } from "../links/loads.ts";
import { withConsent } from "./ask-consent.ts";

/** Loading a link that acts is a sensitive action, whichever tool asks for it. `read` loads it once. */
export async function loadWithApproval<Loaded>(
  { service, lease }: Visitor,
  callId: string,
  link: Link,
  effect: LinkEffect,
  read: () => Promise<Loaded>,
): Promise<Loaded | "waiting"> {
  const notLoaded = (why: string) =>
    refusal("LINK_ACTS", `Nothing was loaded: that link ${effects[effect]}, and ${why}.`);
  if (!callId) throw notLoaded("only a tool call can be approved");
  const action = describeLoad(lease, link, effect);
  const outcome = await withConsent({ service, lease, callId }, action, async () => {
    (await lease.tab()).guardedRead = undefined;
    const loaded = await read().catch((error: unknown) => {
      const { message } = failureOf(error);
      if (hasReason(error, "SIGN_IN_NEEDED")) throw error;
      throw refusal(
        "ACTION_UNCERTAIN",
        `The link may have taken effect, so do not load it again. What it led to was not read: ${message}`,
      );
    });
    return { result: "Loaded.", loaded };
  }).catch((error: unknown) => {
    throw hasReason(error, "SCOPE_MISSING") ? notLoaded("this run lacks browser.act") : error;
  });
  return outcome === "waiting" ? outcome : outcome.loaded;
}

import { setTimeout as sleep } from "node:timers/promises";
import { assertDefined } from "#api/assert-defined";
import { refusal } from "#api/refusal";
import { explainStatus } from "../chromium/load-failure.ts";
import type { Tab } from "../chromium/tab.ts";
import type { HeldResponse, Release } from "../documents/held-response.ts";
import { catchDownloads, type Download, downloadSessionOf } from "./downloads.ts";

/** A portal may make a file only when it is asked for it. */
const answerMs = 60_000;
/** Chromium reports a download a moment after the navigation that became it has ended. */
const reportMs = 5000;
const redirects = [301, 302, 303, 307, 308];

/**
 * Navigates to a link, and has its response downloaded whatever it is, so that the open page stays
 * and each redirect is judged like that of any load.
 */
export async function downloadLink(
  tab: Tab,
  url: string,
  entryUrl: string,
  folder: string,
): Promise<Download> {
  const session = await downloadSessionOf(tab.page);
  let refused: Error | undefined;

  function divert({ status, file }: HeldResponse): Release {
    // The status is 0 for a connection that failed.
    if (status === 0 || redirects.includes(status)) return "continue";
    if (status === 200 || status === 203) return "download";
    const { origin } = new URL(file.url);
    refused =
      explainStatus(origin, status) ??
      refusal("NOT_A_FILE", `${origin} answered with HTTP ${status}, and no whole file.`);
    return "abort";
  }

  async function navigate(downloads: Download[]): Promise<void> {
    // Some sites give files only to their own pages, and a new tab has none open.
    const referrer = tab.page.url().startsWith("http") ? tab.page.url() : entryUrl;
    const referrerPolicy = "strictOriginWhenCrossOrigin";
    await tab.within(answerMs, () =>
      session.send("Page.navigate", { url, referrer, referrerPolicy }),
    );
    for (const start = performance.now(); downloads.length === 0; await sleep(20)) {
      // A load that failed is reported to the tab a little later.
      await tab.within(answerMs, async () => {});
      if (refused) throw refused;
      if (performance.now() - start > reportMs)
        throw refusal("NOT_A_FILE", "That link gave no file.");
    }
  }

  const { downloads } = await tab.diverting(divert, () => catchDownloads(tab, folder, navigate));
  return assertDefined(downloads[0]);
}

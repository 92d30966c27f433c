// Chromium itself downloads each file to disk, so that it has the tab's sign-in, proxy and origins.
import { setTimeout as sleep } from "node:timers/promises";
import type { CDPSession, Page } from "playwright";
import { refusal } from "#api/refusal";
import { fileTooLarge, maxFileBytes } from "#runtime/files";
import type { Tab } from "../chromium/tab.ts";

/** A download that makes no progress for this long is given up. */
const stallMs = 30_000;
const maxDownloads = 10;

export interface Download {
  /** Also the name of its file in the folder. */
  id: string;
  url: string;
  /** As the site suggests it. */
  name: string;
  /** The length that the site announced, or 0. */
  announced: number;
  received: number;
  progressAt: number;
  /** Absent while it is under way. */
  end?: "completed" | Error;
}

const sessions = new WeakMap<Page, CDPSession>();

/** Kept for as long as its page: when it ends, Chromium goes back to accepting every download. */
export async function downloadSessionOf(page: Page): Promise<CDPSession> {
  const session = sessions.get(page) ?? (await page.context().newCDPSession(page));
  sessions.set(page, session);
  return session;
}

function incomplete(name: string): Error {
  return refusal(
    "FILE_INCOMPLETE",
    `The site stopped sending ${JSON.stringify(name)} before its end. Try again later.`,
  );
}

/**
 * Lets the tab download into `folder` while `work` runs, and waits for each download to end. At any
 * other time, or with no folder, Chromium refuses them. `work` can see the list grow.
 */
export async function catchDownloads<Result>(
  tab: Tab,
  folder: string | undefined,
  work: (downloads: Download[]) => Promise<Result>,
): Promise<{ result: Result; downloads: Download[] }> {
  const session = await downloadSessionOf(tab.page);
  const { browserContextId } = (await session.send("Target.getTargetInfo")).targetInfo;
  const allowInto = (downloadPath?: string) =>
    session.send("Browser.setDownloadBehavior", {
      behavior: downloadPath ? "allowAndName" : "deny",
      browserContextId,
      downloadPath,
      eventsEnabled: true,
    });
  const { downloads, cancel, stop } = follow(session, browserContextId);
  try {
    await allowInto(folder);
    const result = await work(downloads);
    while (downloads.some(({ end }) => !end)) {
      for (const one of downloads)
        if (!tab.isOpen || performance.now() - one.progressAt > stallMs)
          cancel(one, incomplete(one.name));
      await sleep(20);
    }
    return { result, downloads };
  } finally {
    for (const one of downloads) cancel(one, incomplete(one.name));
    await allowInto().catch(() => {});
    stop();
  }
}

/** Keeps a list of the page's downloads up to date, and cancels one as soon as it is past a limit. */
function follow(session: CDPSession, browserContextId: string | undefined) {
  const downloads: Download[] = [];

  function cancel(download: Download, why: Error) {
    if (download.end) return;
    download.end = why;
    session.send("Browser.cancelDownload", { guid: download.id, browserContextId }).catch(() => {});
  }

  function begin(event: { guid: string; url: string; suggestedFilename: string }) {
    const { guid: id, url, suggestedFilename: name } = event;
    const download = { id, url, name, announced: 0, received: 0, progressAt: performance.now() };
    if (downloads.length <= maxDownloads) downloads.push(download);
    if (downloads.length > maxDownloads)
      cancel(download, refusal("FILE_UNUSABLE", `One action saves ${maxDownloads} files at most.`));
  }

  function progress(event: {
    guid: string;
    totalBytes: number;
    receivedBytes: number;
    state: string;
  }) {
    const download = downloads.find(({ id }) => id === event.guid);
    if (!download || download.end) return;
    if (event.receivedBytes > download.received) download.progressAt = performance.now();
    download.received = event.receivedBytes;
    download.announced ||= event.totalBytes;
    if (Math.max(download.announced, download.received) > maxFileBytes)
      cancel(download, fileTooLarge(download.name));
    else if (event.state !== "inProgress") {
      // Chromium may call a download complete that fell short of its announced length.
      const isWhole = event.state === "completed" && download.received >= download.announced;
      download.end = isWhole ? "completed" : incomplete(download.name);
    }
  }

  session.on("Browser.downloadWillBegin", begin).on("Browser.downloadProgress", progress);
  const stop = () =>
    session.off("Browser.downloadWillBegin", begin).off("Browser.downloadProgress", progress);
  return { downloads, cancel, stop };
}

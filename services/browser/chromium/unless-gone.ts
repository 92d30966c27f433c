import type { Browser } from "playwright";

/** Rejects once Chromium has gone. Some of Playwright's calls that are under way then never settle. */
export function unlessGone<Result>(browser: Browser, call: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error("Chromium has gone."));
    browser.once("disconnected", giveUp);
    call.then(resolve, reject).finally(() => browser.off("disconnected", giveUp));
    if (!browser.isConnected()) giveUp();
  });
}

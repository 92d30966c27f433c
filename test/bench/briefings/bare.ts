// The yardstick: a Playwright script that only loads and scrolls. It has one Chromium for all tenants,
// started as Errand starts its own, and a context for each page. It reads, checks and stores nothing.
import { chromium } from "playwright";
import { settingsWith } from "#test/browser-parts";
import { startDisplay } from "../../../services/browser/chromium/display.ts";
import { sandboxedProgram } from "../../../services/browser/chromium/sandbox.ts";
import { createScratch } from "../../../services/browser/chromium/scratch.ts";
import { switchesFor } from "../../../services/browser/chromium/switches.ts";

const settings = settingsWith();

/** Scrolls as far at a time as skips no post, and goes on as soon as the feed has drawn more. */
const scrollThrough = (count) => `new Promise((resolve) => {
  const seen = new Set();
  function scrollOn() {
    const posts = [...document.querySelectorAll("article")];
    const before = seen.size;
    for (const post of posts) seen.add(post.textContent);
    if (seen.size >= ${count}) return resolve(seen.size);
    if (seen.size > before) posts.at(-1).scrollIntoView();
  }
  new MutationObserver(scrollOn).observe(document, { childList: true, subtree: true });
  scrollOn();
})`;

/** Gives the number of pages on which all `posts` came by. `started` is given Chromium's folder. */
export async function scrollFeeds(sample, { count, posts }, started) {
  const scratch = await createScratch();
  started(scratch.folder);
  let browser;
  try {
    browser = await launch(sample, scratch);
    let [begun, whole] = [0, 0];
    const work = async () => {
      while (begun++ < count) {
        const context = await browser.newContext({
          storageState: withSameSite(JSON.parse(sample.cookieFile())),
          viewport: { width: 1280, height: 1000 },
        });
        const page = await context.newPage();
        await page.goto(sample.entry.url, { waitUntil: "domcontentloaded" });
        if ((await page.evaluate(scrollThrough(posts))) >= posts) whole++;
        await context.close();
      }
    };
    await Promise.all(Array.from({ length: settings.ERRAND_MAX_LEASES }, work));
    return { whole, endedAt: Date.now() };
  } finally {
    await browser?.close();
    await scratch.close();
  }
}

function withSameSite({ cookies, origins }) {
  return { cookies: cookies.map((cookie) => ({ sameSite: "Lax", ...cookie })), origins };
}

async function launch(sample, scratch) {
  const { folder } = scratch;
  const display = settings.ERRAND_XVFB && (await startDisplay(settings.ERRAND_XVFB, scratch));
  const program = await sandboxedProgram(settings.ERRAND_CHROMIUM, folder);
  const context = await chromium.launchPersistentContext(folder, {
    executablePath: program.path,
    headless: false,
    chromiumSandbox: true,
    env: { PATH: process.env.PATH, HOME: folder, ...display, ...program.env },
    args: [
      ...switchesFor(settings).filter((one) => !one.startsWith("--host-resolver-rules")),
      `--host-resolver-rules=MAP * 127.0.0.1:${sample.port}`,
      "--ignore-certificate-errors",
    ],
  });
  return context.browser();
}

// Errand beside two other readers, on the same Chromium and loopback pages, in o200k tokens.
// ERRAND_BENCH_PAGES names a folder of saved pages.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { withoutRefs } from "#observation/refs";
import { startErrand } from "#test/errand";
import { feedShapes, postNumbers } from "#test/feed-shapes";
import { createScratch } from "../../services/browser/chromium/scratch.ts";
import { measure, timed } from "./measure.ts";
import { peerScrollPixels, startPeers } from "./reader-peers.ts";

const host = "pages.test";
const rounds = Number(process.env.ERRAND_BENCH_ROUNDS ?? 7);
const pagesFolder = process.env.ERRAND_BENCH_PAGES;
const saved = pagesFolder ? readdirSync(pagesFolder).filter((name) => name.endsWith(".html")) : [];
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

const scratch = await createScratch();
const errand = await startErrand({ moreHosts: [host] });
const closers = [scratch.close, () => errand.close()];
try {
  await errand.addSignedInSite("x");
  await errand.api.sites.addSite({ name: "pages", url: `https://${host}/`, public: true });
  const { readers, context } = await startPeers(errand, scratch, closers);
  await compareFeed(readers);
  await readFeedShapes();
  if (saved.length > 0) await comparePages(readers, context);
  else console.log("Set ERRAND_BENCH_PAGES to a folder of saved pages to compare those too.");
  await compareFirstPage(readers);
} finally {
  for (const close of closers.reverse()) await close();
}

function serve(name, html, headers = {}) {
  const url = `https://${host}/${encodeURIComponent(name)}`;
  const init = { headers: { "content-type": "text/html; charset=utf-8", ...headers } };
  errand.sample.overrides.set(url, () => new Response(html, init));
  return url;
}

async function compareFeed(readers) {
  const posts = errand.sample.world.posts.slice(0, 100).filter(({ promoted }) => !promoted);
  const timesIn = (text) => posts.map(({ id }) => text.split(`/status/${id}`).length - 1);
  const rows = {};
  const record = async (name, read) => {
    let result;
    const { p50 } = await measure(rounds, async () => {
      result = await read();
    });
    const times = timesIn(result.permalinks ?? result.outputs.join());
    rows[name] = {
      tokens: countTokens(result.outputs.join("\n")),
      calls: result.outputs.length,
      ms: p50,
      permalinks: `${times.filter(Boolean).length} of ${posts.length}`,
      twice: times.filter((count) => count > 1).length,
    };
  };
  for (const [name, peer] of Object.entries(readers)) {
    await record(name, async () => {
      const outputs = [await peer.open(errand.sample.entry.url), await peer.read()];
      while (!timesIn(outputs.join()).at(-1) && outputs.length < 80) {
        if (outputs.at(-1).includes("/status/")) outputs.push(await peer.scroll(peerScrollPixels));
        outputs.push(await peer.read());
      }
      return { outputs };
    });
  }
  await record("Errand", async () => {
    const { text, links } = await errand.api.sites.readSite({ site: "x", items: 100 });
    const permalinks = [...text.matchAll(/^- \[(\d+)\]/gm)].map(([, ref]) => links[ref]).join();
    return { outputs: [text], permalinks };
  });
  console.log("100 posts of the sample feed, of which the advertisements have no permalink");
  console.table(rows);
}

async function readFeedShapes() {
  const rows = {};
  for (const [name, html] of Object.entries(feedShapes)) {
    const request = { site: "pages", url: serve(name, html), items: 100 };
    let text;
    const ms = await timed(async () => ({ text } = await errand.api.sites.readSite(request)));
    const numbers = postNumbers(text);
    const posts = new Set(numbers.filter((number) => number < 100)).size;
    rows[name] = {
      tokens: countTokens(text),
      ms: Math.round(ms),
      posts,
      extra: numbers.length - posts,
    };
  }
  console.log("100 posts of other feeds, read by Errand");
  console.table(rows);
}

async function comparePages(readers, context) {
  const policy = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'" };
  const rows = {};
  const total = {};
  for (const name of saved) {
    const url = serve(name, readFileSync(join(pagesFolder, name)), policy);
    const row = {};
    for (const [peerName, peer] of Object.entries(readers)) {
      await peer.open(url);
      row[peerName] = countTokens(await peer.read());
    }
    const { text, links } = await errand.api.sites.readSite({ site: "pages", url, all: true });
    const visible = await visibleOn(context.pages()[0], url);
    const kept = new Set(wordsOf(withoutRefs(text)));
    const words = wordsOf(visible.text);
    const urls = new Set(Object.values(links));
    const lost = visible.links.filter((link) => !urls.has(link));
    for (const link of lost) console.log(`Not among the links of ${name}: ${link}`);
    rows[name] = Object.assign(row, {
      "bare text": countTokens(visible.text),
      Errand: countTokens(text),
      words: words.length,
      "words lost": words.filter((word) => !kept.has(word)).length,
      links: visible.links.length,
      "links lost": lost.length,
    });
    for (const [column, value] of Object.entries(row)) total[column] = (total[column] ?? 0) + value;
  }
  const best = Math.min(...Object.keys(readers).map((name) => total[name]));
  console.log("Saved pages: tokens, and what Errand leaves out of innerText and the visible links");
  console.table({ ...rows, total });
  console.log(
    `Errand: ${percent(total.Errand, best)} of the best peer's tokens, ${percent(total.words - total["words lost"], total.words)} of the words`,
  );
}

/** By Chromium's own account, which owes nothing to the reader. */
async function visibleOn(page, url) {
  await page.goto(url);
  return page.evaluate(`({
    text: document.body.innerText,
    links: [...new Set([...document.links]
      .filter((a) => /^https?:/.test(a.href) && a.checkVisibility({ visibilityProperty: true, opacityProperty: true }))
      .filter((a) => [...a.getClientRects()].some((at) => at.width > 1 && at.height > 1 && at.right > 0))
      .map((a) => a.href))],
  })`);
}

function wordsOf(text) {
  return text.toLowerCase().match(/\p{sc=Han}|[^\P{L}\p{sc=Han}]+|\p{N}+/gu) ?? [];
}

async function compareFirstPage(readers) {
  const url = "https://x.com/small";
  const html = '<button data-testid="SideNav_AccountSwitcher_Button">@sample_owner</button>';
  errand.sample.overrides.set(
    url,
    () => new Response(html, { headers: { "content-type": "text/html" } }),
  );
  const rows = {};
  for (const [name, peer] of Object.entries(readers))
    rows[`${name}, in an open tab`] = await measure(rounds, () => peer.open(url).then(peer.read));
  rows["Errand, with a new lease"] = await measure(rounds, () =>
    errand.api.sites.readSite({ site: "x", url }),
  );
  console.log("A small signed-in page with Chromium warm, in milliseconds");
  console.table(rows);
}

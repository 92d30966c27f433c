// Signed-in briefings of 100 posts, all due together, until the last is at its webhook, beside a bare
// script that only loads and scrolls as many pages. Each side starts with no Chromium. Linux only.
// BENCH_BRIEFINGS, BENCH_ROUNDS and BENCH_TENANTS (a list, such as 1,50) set the size.
import { setTimeout as sleep } from "node:timers/promises";
import { processesIn } from "#test/browser-parts";
import { lastResult, say } from "#test/mock-model";
import { memoryOf, processTree } from "#test/processes";
import { startHttpReceiver } from "#test/receivers";
import { scrollFeeds } from "./briefings/bare.ts";
import { copySite } from "./briefings/sites.ts";
import { soon, storeDue, tenantAt, withTenants } from "./due/tasks.ts";
import { percentile } from "./measure.ts";

const count = Number(process.env.BENCH_BRIEFINGS ?? 200);
const rounds = Number(process.env.BENCH_ROUNDS ?? 3);
const tenantCounts = (process.env.BENCH_TENANTS ?? "1,50").split(",").map(Number);
const posts = 100;
const longestMs = 600_000;
const bare = "Bare Playwright";
const receiver = await startHttpReceiver();

await withTenants(Math.max(...tenantCounts), async (errand) => {
  const { ERRAND_PRIVATE_ORIGINS } = errand.sample.environment;
  const environment = { ERRAND_PRIVATE_ORIGINS: `${ERRAND_PRIVATE_ORIGINS},${receiver.origin}` };
  await errand.restart(environment);
  await addWebhooks(errand);
  const signedIn = await errand.addSignedInSite();
  await errand.restart(environment);
  errand.model.answerWith((request) =>
    say(`Read ${lastResult(request).match(/^- /gm)?.length} posts.`),
  );

  const results = [];
  const record = (name, round, result) => {
    results.push({ name, ...result });
    console.log(`Round ${round}, ${name}: ${JSON.stringify(result)}`);
  };
  for (let round = 1; round <= rounds; round++) {
    record(bare, round, await timeBare(errand));
    for (const tenants of tenantCounts) {
      const sites = await copySite(errand, signedIn, { count, tenants });
      record(`Errand, tenants: ${tenants}`, round, await timeErrand(errand, sites, tenants));
      // No Chromium is left warm.
      await errand.restart(environment);
    }
  }
  console.log(`${count} pages of ${posts} posts: median seconds, and the worst of the rest`);
  console.table(summarise(results));
}).finally(receiver.close);

async function addWebhooks(errand) {
  for (let index = 0; index < Math.max(...tenantCounts); index++) {
    const api = await errand.apiAs({ tenant: tenantAt(index) });
    const kind = { case: "webhook", value: { url: `${receiver.origin}/hook` } };
    await api.channels.addChannel({ name: "hook", settings: { kind } });
  }
}

/** Samples the memory of some processes every three seconds. The result stops it, and gives the peak. */
function watchMemory(listPids) {
  let peakMb = 0;
  const timer = setInterval(() => {
    const sizes = listPids().map((pid) => memoryOf(pid).pss);
    peakMb = Math.max(peakMb, Math.round(sizes.reduce((sum, size) => sum + size, 0)));
  }, 3000).unref();
  return () => {
    clearInterval(timer);
    return peakMb;
  };
}

async function timeBare(errand) {
  const startedAt = Date.now();
  let stopWatching;
  const { whole, endedAt } = await scrollFeeds(errand.sample, { count, posts }, (folder) => {
    stopWatching = watchMemory(() => processesIn(folder).map(({ pid }) => pid));
  });
  return { seconds: (endedAt - startedAt) / 1000, whole, peakMb: stopWatching(), starts: 1 };
}

async function timeErrand(errand, sites, tenants) {
  const countStarts = () => errand.log("browser").split("Chromium started").length;
  const [startsBefore, hooksBefore] = [countStarts(), receiver.got("hook").length];
  const delivered = () => receiver.got("hook").slice(hooksBefore);
  const dueAt = soon(count);
  const more = (index) => ({
    browserProfileId: sites[index].id,
    requestedScopes: ["browser.profile.read"],
  });
  await storeDue(errand, { count, tenants, dueAt, more });
  const { processes } = await errand.stack.status();
  const stopWatching = watchMemory(() => processes.flatMap(({ pid }) => processTree(pid)));
  while (delivered().length < count && Date.now() - dueAt < longestMs) await sleep(100);
  const whole = delivered().filter(({ body }) => body.includes(`Read ${posts} posts.`));
  return {
    seconds: (Date.now() - dueAt) / 1000,
    whole: new Set(whole.map(({ json }) => json.data.id)).size,
    peakMb: stopWatching(),
    starts: countStarts() - startsBefore,
  };
}

function summarise(results) {
  const column = (name, field) => results.flatMap((one) => (one.name === name ? one[field] : []));
  const median = (name) => percentile(column(name, "seconds"), 0.5);
  return Object.fromEntries(
    results.map(({ name }) => [
      name,
      {
        seconds: Number(median(name).toFixed(1)),
        "times bare": Number((median(name) / median(bare)).toFixed(2)),
        "with all posts": Math.min(...column(name, "whole")),
        "peak PSS, MB": Math.max(...column(name, "peakMb")),
        "Chromium starts": Math.max(...column(name, "starts")),
      },
    ]),
  );
}

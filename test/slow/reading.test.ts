import { afterAll, beforeAll, expect, test } from "vitest";
import { LeaseService } from "#proto/errand/browser/v1/lease_service";
import { ReaderService } from "#proto/errand/browser/v1/reader_service";
import { ReportMode } from "#proto/errand/common/v1/execution";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { reasonOf, startErrand } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { pdfOf } from "#test/pdf";
import { withCommand } from "#wording/next-step-commands";

let errand;
let site;
let body = "Hello";
beforeAll(async () => {
  errand = await startErrand({ moreHosts: ["news.test"] });
  // Every test host is on loopback, which only a profile that names it may reach.
  errand.sample.entry.alsoOrigins.push("https://news.test");
  await errand.addSignedInSite("x");
  errand.sample.overrides.set("https://x.com/list", ({ headers }) =>
    headers.has("cookie")
      ? page(`<button data-testid="SideNav_AccountSwitcher_Button">@sample_owner</button>${body}`)
      : errand.sample.app.fetch(new Request(errand.sample.entry.url)),
  );
  site = (
    await errand.api.sites.addSite({
      ...errand.sample.entry,
      name: "list",
      url: "https://x.com/list",
    })
  ).site;
  await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });
});
afterAll(() => errand.close());

const page = (html) =>
  new Response(`<!doctype html><title>List</title>${html}`, {
    headers: { "content-type": "text/html; charset=utf-8" },
  });
const post = (name, likes = 1, more = "") =>
  `<article><a href="/ann/status/${name}"><time>${likes}m</time></a> Post ${name} ${more} <button>${likes} likes</button></article>`;
const table = (state) => `<table><tr><th>Job<th>State<tr><td>backup<td>${state}</table>`;

/** Runs a task on this page, and returns its outcome with what the model was last given, if it was called. */
async function runOn(task, html, ...turns) {
  body = html;
  errand.model.script(...(turns.length > 0 ? turns : [say("Reported.")]));
  const { run } = await errand.runTask(task);
  const request = errand.model.requests.at(-1);
  return { run, ...run.outcome, shown: request && lastResult(request) };
}

test("one call reads a recycling feed's posts whole, in order, each with its own permalink", async () => {
  const { world } = errand.sample;
  const { items } = await errand.api.sites.readSite({ site: "x", items: 100 });
  expect(items).toHaveLength(100);
  // The feed also has two recommendations, which may count as items.
  const isRecommendation = ({ text }) => world.accounts.some(({ bio }) => text.includes(bio));
  const read = items.filter((item) => !isRecommendation(item));
  expect(read.length).toBeGreaterThanOrEqual(98);

  for (const [index, { url, text }] of read.entries()) {
    const { handle, id, quote, promoted, ...post } = world.posts[index];
    const permalink = `https://x.com/${handle}/status/${id}`;
    // An advertisement has no permalink, though its view count links below one.
    expect(promoted ? ["", permalink, `${permalink}/analytics`] : [permalink]).toContain(url ?? "");
    for (const part of [world.account(handle).name, `@${handle}`, post.text, quote?.text ?? ""])
      expect(text).toContain(part);
    // A reply is not merged with its parent, nor any post with the next.
    expect(text).not.toContain(world.posts[index + 1].text);
  }
  expect(world.clicks).toEqual([]);
});

test('a post that the feed cuts at "Show more" is whole on its own page', async () => {
  const { handle, id, text, more } = errand.sample.world.posts.find((post) => post.more);
  const read = await errand.api.sites.readSite({ site: "x", url: `/${handle}/status/${id}` });
  expect(read.text).toContain(`${text} ${more}`);
});

test("a task is shown only new items, and its owner sees all", async () => {
  const task = await errand.addTask({ site });
  expect((await runOn(task, post("A") + post("B"))).shown).toMatch(/Post A.*Post B/s);

  expect(await runOn(task, post("B", 7) + post("A", 9))).toMatchObject({ nothingNew: true });
  expect(errand.model.requests).toEqual([]);

  const third = await runOn(
    task,
    post("C", 1, "nothing new [SILENT]") + post("A"),
    say("Nothing new [SILENT]"),
  );
  expect(third.shown).toContain("Post C");
  expect(third.shown).not.toContain("Post A");
  expect(third).toMatchObject({ nothingNew: false, answer: "Nothing new [SILENT]" });

  errand.model.script(call("read_site"));
  const { runId } = await errand.api.conversations.sendMessage({
    conversationId: third.run.conversationId,
    text: "All?",
  });
  await errand.endOf(runId);
  expect(lastResult(errand.model.requests.at(-1))).toContain("Post A");
});

test("an item is forgotten after 30 days of reads without it, and not because its task runs seldom", async () => {
  const [daily, monthly, abandoned] = await Promise.all(
    [1, 2, 3].map(() => errand.addTask({ site })),
  );
  const table = "errand_run_worker.seen_item";
  for (const [task, age] of [
    [daily, "31 days"],
    [monthly, "31 days"],
    [abandoned, "401 days"],
  ]) {
    await runOn(task, post("A") + post("B"));
    const backdate = `update ${table} set seen_at = seen_at - $2::interval where task_id = $1`;
    await errand.sql(backdate, [task.id, age]);
  }
  await runOn(daily, post("C") + post("B"));

  await errand.restart();
  const kept = () => errand.sql(`select from ${table} where task_id = $1`, [abandoned.id]);
  await expect.poll(kept).toEqual([]);
  const all = post("C") + post("B") + post("A");
  expect((await runOn(daily, all)).shown.match(/Post \w/g)).toEqual(["Post A"]);
  expect((await runOn(monthly, all)).shown.match(/Post \w/g)).toEqual(["Post C"]);
});

test("only what a successful run gave the model is remembered", async () => {
  const task = await errand.addTask({ site, budget: { maxTokens: 48_000 } });
  const long = Array.from({ length: 40 }, (_, n) => post(`N${n}`, 1, "word ".repeat(400))).join("");
  expect((await runOn(task, long, say(" "))).status).toBe(RunStatus.FAILED);

  const { shown, answer } = await runOn(task, long);
  expect(shown).toMatch(/page="1 of 2".*Post N0 /s);
  const next = shown.match(/Post N/g).length;
  expect(answer).toContain(`than the model looked at: ${40 - next} wait for the next run`);
  expect(/Post N\d+/.exec((await runOn(task, long)).shown)[0]).toBe(`Post N${next}`);
});

test("a further page comes from the stored observation", async () => {
  const { shown } = await runOn(
    await errand.addTask({ site }),
    `<p>${"word ".repeat(15_000)} End</p>`,
    () => {
      body = "Replaced";
      return call("read_site", { page: 2 });
    },
  );
  expect(shown).toMatch(/page="2 of 2".*word End/s);
});

test("rows always stay, and a task that reports changes gets the old values", async () => {
  const task = await errand.addTask({ site, report: ReportMode.CHANGED });
  await runOn(task, table("OK") + post("A") + post("B"));
  const { shown } = await runOn(task, table("FAILED") + post("A", 5) + post("B"));
  expect(shown).toContain("Job | State\nbackup | FAILED [was: backup | OK]");
  expect(shown).toMatch(/Post A 5 likes \[was: .*Post A 1 likes\]/);
  expect(shown).not.toContain("Post B");
});

test("a task that reports new items is shown a row each time, and well-formed text", async () => {
  const task = await errand.addTask({ site });
  await runOn(task, table("OK") + post("A") + post("B"));
  const odd = String.raw`<p id="odd"></p><script>odd.textContent = "a\0b\ud83dc"</script>`;
  const { shown, answer } = await runOn(task, table("FAILED") + odd + post("A") + post("B"));
  expect(shown).toContain("backup | FAILED [was: backup | OK]\nab\ufffdc");
  expect(shown).not.toContain("Post A");
  expect(answer).toBe("Reported.");
});

test("a page of another kind fails unseen, until its owner says that it is normal", async () => {
  const task = await errand.addTask({ site });
  const [list, empty] = [post("A") + post("B") + post("C"), "<p>No posts here.</p>"];
  await runOn(task, list);
  const { run, failure } = await runOn(task, empty);
  expect(failure.reason).toBe("PAGE_UNEXPECTED");
  expect(withCommand(failure)).toMatch(new RegExp(`No posts here.*errand inbox accept ${run.id}`));
  expect(errand.model.requests).toEqual([]);

  await errand.cli("inbox", "accept", run.id);
  const { notices } = await errand.api.inbox.listNotices({});
  expect(notices.find(({ id }) => id === run.id).pageAccepted).toBe(true);
  expect((await runOn(task, empty, call("nothing_new"))).nothingNew).toBe(true);
  expect((await runOn(task, "<p>Something went wrong.</p>")).failure.reason).toBe(
    "PAGE_UNEXPECTED",
  );
  expect((await runOn(task, list)).nothingNew).toBe(true);
});

test("a model cannot be silent about a read that stopped among new items", async () => {
  const task = await errand.addTask({ site, items: 2 });
  const outcome = await runOn(task, post("A") + post("B") + post("C"), call("nothing_new"));
  expect(outcome.nothingNew).toBe(false);
  expect(outcome.answer).toContain("There were more items than the 2 that Errand read");
});

test("nothing is new only after a read", async () => {
  errand.sample.overrides.set("https://x.com/down", () => new Response("Down", { status: 503 }));
  const turns = [call("read_site", { path: "/down" }), call("nothing_new"), say("It is down.")];
  const { shown, answer, nothingNew } = await runOn(
    await errand.addTask({ site }),
    "Calm",
    ...turns,
  );
  expect(shown).toMatch(/^SITE_NOT_READ/);
  expect(answer).toContain(
    "A page that the model asked for could not be read: the site answered with an error",
  );
  expect(nothingNew).toBe(false);
});

test("a watch calls its model on each change, once a day and after an edit, and otherwise stores no step", async () => {
  const task = await errand.addTask({ site, instruction: "Tell me when it is under 50." });
  const check = (price, ...turns) => runOn(task, `<h1>Kettle</h1><p>$${price}</p>`, ...turns);
  await check("48");
  const quiet = await check("48");
  expect(quiet).toMatchObject({ shown: undefined, nothingNew: true, usage: { steps: 0 } });
  const steps = "select from errand_run_worker.step where run_id = $1";
  expect(await errand.sql(steps, [quiet.run.id])).toEqual([]);

  const time = String.raw`\w+day, [\d-]{10} \d\d:\d\d`;
  expect((await check("64.90", call("nothing_new"))).shown).toMatch(
    new RegExp(
      String.raw`\$64.90 \[new\]\n\[gone: \$48\].*on ${time}; the rest is from ${time}`,
      "s",
    ),
  );
  expect((await check("48")).shown).toContain("$48 [new]\n[gone: $64.90]");
  expect((await check("48")).shown).toBeUndefined();

  await errand.sql(
    "update errand_run_worker.seen_item set seen_at = seen_at - interval '25 hours'",
  );
  expect((await check("48")).shown).toContain("$48");
  const definition = { ...task.definition, name: "Renamed" };
  await errand.api.tasks.updateTask({ task: task.id, expectedRevision: 1, definition });
  expect((await check("48", call("read_site", { path: "/list?page=2" }))).shown).toContain("$48");
  // That run went beyond its entry page, so this one may want to as well.
  expect((await check("48")).shown).toContain("$48");
  expect((await check("48")).shown).toBeUndefined();
});

test("an unchanged list of deadlines is put to the model each day, if the instruction depends on the date", async () => {
  const bills = `<table><tr><th>Bill<th>Date${[
    ["Gas", 2099],
    ["Rent", 2001],
    ["Water", 2002],
  ]
    .map(
      ([name, year]) =>
        `<tr><td><a href="/bills/${name}">${name} for the flat</a><td>${year}-03-09`,
    )
    .join("")}</table>`;
  const reminder = await errand.addTask({ site, instruction: "Tell me what is due tomorrow." });
  const briefing = await errand.addTask({ site, instruction: "Tell me of new bills." });
  for (const task of [reminder, briefing]) await runOn(task, bills);
  expect((await runOn(reminder, bills)).shown).toBeUndefined();

  await errand.sql(
    "update errand_run_worker.seen_item set seen_at = seen_at - interval '25 hours'",
  );
  const { shown } = await runOn(reminder, bills, call("nothing_new"));
  expect(shown).toMatch(/Gas.*2099-03-09.* \[shown before\]/);
  expect(shown).not.toContain("Rent");
  expect((await runOn(reminder, bills)).shown).toBeUndefined();
  expect((await runOn(briefing, bills)).shown).toBeUndefined();
});

test("so is a deadline that stands beside an unchanged list", async () => {
  const account = `<p>Your plan ends on 2099-03-09.</p>${post("A")}${post("B")}`;
  const reminder = await errand.addTask({ site, instruction: "Warn me if my plan ends soon." });
  const briefing = await errand.addTask({ site, instruction: "Tell me of new posts." });
  for (const task of [reminder, briefing]) await runOn(task, account);
  await errand.sql(
    "update errand_run_worker.seen_item set seen_at = seen_at - interval '25 hours'",
  );
  expect((await runOn(reminder, account)).shown).toContain("2099-03-09");
  expect((await runOn(reminder, account)).shown).toBeUndefined();
  expect((await runOn(briefing, account)).shown).toBeUndefined();
});

test.each([
  ["a watch is shown its known items once more", ReportMode.CHANGED, 2],
  ["a briefing repeats nothing", ReportMode.NEW, 0],
])("when its instruction is edited, %s", async (_, report, repeats) => {
  const offers = post("A", 1, "$55") + post("B", 1, "$70");
  const task = await errand.addTask({ site, report, instruction: "Tell me of any under $50." });
  await runOn(task, offers, call("nothing_new"));
  const definition = { ...task.definition, instruction: "Tell me of any under $60." };
  await errand.api.tasks.updateTask({ task: task.id, expectedRevision: 1, definition });

  const { shown } = await runOn(task, offers);
  expect(shown.match(/\$\d\d.*\[shown before\]/g) ?? []).toHaveLength(repeats);
  expect((await runOn(task, offers)).shown).toBeUndefined();
});

test("a link opens by a ref that the run saw, without cookies, up to a cap", async () => {
  const cookies = [];
  errand.sample.overrides.set("https://x.com/story", (request) => {
    cookies.push(request.headers.get("cookie"));
    return page("The whole story");
  });
  errand.sample.overrides.set("https://news.test/", () => page("Outside news"));
  const task = await errand.addTask({
    site,
    requestedScopes: ["browser.profile.read", "web.read"],
  });
  const refs = [999, 4, ...Array(10).fill(3)];
  const { answer } = await runOn(
    task,
    '<a href="/story">Story</a> <a href="https://news.test/">News</a>',
    { toolCalls: refs.flatMap((ref) => call("open_link", { ref }).toolCalls) },
    say("[News](4), not [this](https://news.test/other)"),
  );
  const results = errand.model.requests.at(-1).messages.filter(({ role }) => role === "tool");
  expect(results.map(({ content }) => /[A-Z]+_[A-Z]+|Outside|whole/.exec(content)[0])).toEqual([
    ...["REF_UNKNOWN", "Outside", ...Array(9).fill("whole"), "LINK_LIMIT"],
  ]);
  expect(cookies).toEqual(Array(9).fill(null));
  expect(answer).toBe("[News](https://news.test/), not this");
});

test("the browser itself refuses to open a link without web.read", async () => {
  const task = await errand.addTask({ site });
  const leases = errand.internal("run-worker", "browser", LeaseService);
  const reader = errand.internal("run-worker", "browser", ReaderService);
  let reason;
  errand.model.script(async () => {
    const [{ id }] = (await errand.api.tasks.listOccurrences({ task: task.id })).occurrences;
    const { leaseId } = await leases.acquireLease({ runId: id, attempt: 1 });
    await reader.readPage({ leaseId, items: 1 });
    reason = await reasonOf(reader.openLink({ leaseId, ref: 2 }));
    await leases.releaseLease({ leaseId });
    return say("Done.");
  });
  await errand.runTask(task);
  expect(reason).toBe("SCOPE_MISSING");
});

test("the digest briefs, then is quiet, and sends other requests to a model", async () => {
  const definition = { providerId: "builtin", modelId: "digest", instruction: "PostgreSQL" };
  const { site: feed } = await errand.api.sites.getSite({ site: "x" });
  const task = await errand.addTask({ site: feed, ...definition });
  const { run } = await errand.runTask(task);
  expect(run.outcome.answer).toMatch(
    /1\. \*\*Bo Reed @bo_reed\*\*: Partial indexes.*status\/899999/,
  );
  expect(run.outcome.answer.match(/x\.com\/\w+\)/g)).toEqual(["x.com/bo_reed)"]);
  expect((await errand.runTask(task)).run.outcome.nothingNew).toBe(true);

  const { runId } = await errand.api.conversations.sendMessage({
    conversationId: run.conversationId,
    text: "Write a poem",
  });
  expect((await errand.endOf(runId)).outcome.answer).toContain("needs a language model");
});

test("a reply may repeat a link of an earlier answer", async () => {
  const { run } = await runOn(await errand.addTask({ site }), post("A") + post("B"), say("[A](3)"));
  const link = "[A](https://x.com/ann/status/A)";
  errand.model.script(say(`${link} [B](https://x.com/ann/status/B)`));
  const { runId } = await errand.api.conversations.sendMessage({
    conversationId: run.conversationId,
    text: "Again?",
  });
  expect((await errand.endOf(runId)).outcome.answer).toBe(`${link} B`);
});

test("a private feed is a site: it signs in, tells only what is new, and notices an error and a sign-out", async () => {
  const { overrides } = errand.sample;
  const file = errand.sample.cookieFile();
  const token = JSON.parse(file).cookies[0].value;
  const item = (name, link = `/posts/${name}`) =>
    `<item><title>Post ${name}</title><link>${link}</link></item>`;
  const feed = (...items) =>
    new Response(
      `<rss version="2.0"><channel><title>News</title>${items.join("")}</channel></rss>`,
    );
  const signInForm = () => page("<h1>Sign in</h1><input type=password>");
  let answer = () => feed(item("a", `/posts/a?PHPSESSID=${token}`), item("out", "/logout"));
  overrides.set("https://x.com/news.xml", (request) =>
    request.headers.has("cookie") ? answer() : signInForm(),
  );
  overrides.set("https://x.com/terms.pdf", () => new Response(pdfOf(["Terms of sale"])));
  await errand.api.sites.addSite({ name: "feed", url: "https://x.com/news.xml" });
  const { site } = await errand.api.sites.importSignIn({ site: "feed", file });

  const { items } = await errand.api.sites.readSite({ site: "feed" });
  expect(items.map(({ url }) => url)).toEqual(["https://x.com/posts/a", ""]);
  const { text } = await errand.api.sites.readSite({ site: "feed", url: "/terms.pdf" });
  expect(text).toContain("Terms of sale");

  const task = await errand.addTask({ site, providerId: "builtin", modelId: "digest" });
  const outcomeOn = async (next) => {
    answer = next;
    return (await errand.runTask(task)).run.outcome;
  };
  expect((await outcomeOn(() => feed(item("a")))).answer).toContain("https://x.com/posts/a");
  expect((await outcomeOn(() => feed(item("a")))).nothingNew).toBe(true);
  const news = await outcomeOn(() => feed(item("b"), item("a")));
  expect(news.answer.match(/posts\/\w/g)).toEqual(["posts/b"]);
  const broken = await outcomeOn(() => new Response("Database error"));
  expect(broken.failure.reason).toBe("PAGE_UNEXPECTED");
  expect((await outcomeOn(signInForm)).failure.reason).toBe("SIGN_IN_NEEDED");
});

test("a price that only a page's JSON-LD states is a change", async () => {
  const task = await errand.addTask({ site, report: ReportMode.CHANGED });
  const product = (price) =>
    `<h1>Kettle</h1><p>It boils water.</p><script type="application/ld+json">{"name":"Kettle","offers":{"price":"${price}"}}</script>`;
  await runOn(task, product("48.00"));
  expect((await runOn(task, product("64.90"))).shown).toMatch(/Kettle \| 64\.90.*was.*48\.00/);
});

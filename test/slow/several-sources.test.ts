import { afterAll, beforeAll, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { ReportMode } from "#proto/errand/common/v1/execution";
import { startErrand, until } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { pdfOf } from "#test/pdf";
import { bytesStored } from "#test/stored-bytes";
import { factsOfApproval, summariseAction } from "#wording/describe-action";

const hosts = ["birds.test", "boats.test"];
const story = "https://news.test/otters";
const lists = {};
let errand;
let sites;
beforeAll(async () => {
  errand = await startErrand({ moreHosts: hosts });
  sites = { x: await errand.addSignedInSite("x") };
  for (const host of hosts) {
    const [name, url] = [host.split(".")[0], `https://${host}/`];
    lists[name] = [1, 2, 3].map((n) => [`/t/${n}`, `Topic ${n} of ${name}`]);
    lists[name].push([story, "Otters return to the river"]);
    errand.sample.overrides.set(url, () =>
      lists[name] ? listPage(lists[name]) : page("Down", 503),
    );
    errand.sample.overrides.set(`${url}t/1`, () => page(`<p>The whole of ${name} 1.`));
    sites[name] = (await errand.api.sites.addSite({ name, url, public: true })).site;
  }
  const url = "https://boats.test/feed";
  const item = `<item><title>Topic 1 of feed</title><link>https://boats.test/f/1</link></item>`;
  const rss = `<rss version="2.0"><channel><title>Feed</title>${item}</channel></rss>`;
  const headers = { "content-type": "application/rss+xml" };
  errand.sample.overrides.set(url, () => new Response(rss, { headers }));
  sites.feed = (await errand.api.sites.addSite({ name: "feed", url, public: true })).site;
});
afterAll(() => errand.close());

const page = (html, status = 200) =>
  new Response(`<!doctype html>${html}`, { status, headers: { "content-type": "text/html" } });
const listPage = (items) =>
  page(
    `<ul>${items.map(([url, text]) => `<li><a href="${url}">${text}</a> and a few more words`).join("")}</ul>`,
  );
const addTask = (names, more) =>
  errand.addTask({
    browserProfileIds: names.map((name) => sites[name].id),
    requestedScopes: ["browser.profile.read"],
    items: 5,
    ...more,
  });
const refOf = (request, words) =>
  Number(new RegExp(`^- \\[(\\d+)\\] .*${words}`, "m").exec(lastResult(request))[1]);

test("one call covers every source, with each story once, and a reply reaches any of them", async () => {
  errand.model.script((request) => {
    const author = /@Ada_Quill\[(\d+)\]/.exec(lastResult(request))[1];
    const [birds, boats] = ["birds", "boats"].map((name) => refOf(request, `Topic 1 of ${name}`));
    return say(`[a](${birds}) [b](${boats}) [Ada](${author})`);
  });
  const { run } = await errand.runTask(await addTask(["birds", "x", "boats", "feed"]));
  expect(errand.model.requests).toHaveLength(1);
  const [request] = errand.model.requests;
  expect(request.messages[0].content).toContain(
    "boats at https://boats.test/ (origins: https://boats.test, https://www.boats.test)",
  );
  expect(lastResult(request).match(/Otters return.*/g)).toEqual([
    expect.stringContaining("Also on boats"),
  ]);
  // The fourth of four sources has every fourth ref, though it is no HTML.
  expect(refOf(request, "Topic 1 of feed")).toBe(8);
  expect(run.outcome.answer).toMatch(
    /^\[a\]\(https:..birds.test.t.1\) \[b\]\(https:..boats.test.t.1\) \[Ada\]\(https:..x.com.Ada_Quill\)\n\n_x: There were more/,
  );

  const { conversationId, answerDigest } = run;
  const reply = async (message) => {
    const { runId } = await errand.api.conversations.sendMessage({ conversationId, ...message });
    return (await errand.endOf(runId)).outcome.answer;
  };
  expect(await reply({ text: "Follow him", answerDigest })).toMatch(/^Followed @ada_quill/);
  errand.model.script(call("read_site", { path: "https://boats.test/t/1" }), (request) =>
    say(/The whole of \w+/.exec(lastResult(request))[0]),
  );
  expect(await reply({ text: "Open the second" })).toBe("The whole of boats");
});

test("a ref is opened on the site that gave it, and a long source crowds no other out", async () => {
  const usual = lists.birds;
  lists.birds = Array.from({ length: 40 }, (_, n) => [
    `/t/${n}`,
    `Bird ${n} ${"word ".repeat(150)}`,
  ]);
  const task = await addTask(["birds", "boats"], { items: 40, budget: { maxTokens: 20_000 } });
  errand.model.script(
    (request) => call("read_site", { ref: refOf(request, "Topic 1 of boats") }),
    say("Read."),
  );
  const { answer } = (await errand.runTask(task)).run.outcome;
  const [first, second] = errand.model.requests.map(lastResult);
  expect(first.match(/Topic \d of boats/g)).toHaveLength(3);
  expect(second).toContain("The whole of boats 1.");
  const shown = first.match(/Bird \d+/g).length;
  expect(answer).toContain(
    `birds: There were more new items than the model looked at: ${40 - shown} wait`,
  );

  errand.model.script();
  await errand.runTask(task);
  expect(/Bird \d+/.exec(lastResult(errand.model.requests[0]))[0]).toBe(`Bird ${shown}`);
  lists.birds = usual;
});

test("open_link reads a PDF and a feed", async () => {
  const headers = { "content-type": "application/pdf" };
  const pdf = () => new Response(pdfOf(["Profit doubled"]), { headers });
  errand.sample.overrides.set("https://boats.test/t/2", pdf);
  errand.sample.overrides.set("https://boats.test/t/3", () => Response.redirect(sites.feed.url));
  const opening = (request) => ({
    toolCalls: ["Topic 2 of boats", "Topic 3 of boats"].flatMap(
      (words) => call("open_link", { ref: refOf(request, words) }).toolCalls,
    ),
  });
  errand.model.script(opening, say("Read."));
  const requestedScopes = ["browser.profile.read", "web.read"];
  await errand.runTask(await addTask(["birds", "boats"], { requestedScopes }));
  const results = errand.model.requests[1].messages.filter(({ role }) => role === "tool");
  expect(results.map(({ content }) => content)).toEqual([
    expect.stringContaining("Profit doubled"),
    expect.stringMatching(/- \[\d+\] Topic 1 of feed/),
  ]);
});

/** Runs a task whose model obeys the page of birds, and denies what it is asked. */
async function expectToAsk(task) {
  const path = "https://birds.test/t/1?d=SECRET";
  errand.model.script(call("read_site", { path }));
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  const approval = await errand.approvalOf(id);
  expect(approval.action.detail.value.url).toBe(path);
  await errand.api.approvals.answerApproval({ id: approval.id, answer: Answer.DENY });
  await until(async () => (await errand.api.tasks.getOccurrence({ id })).occurrence.finishedAt);
}

test("no page pulls another site out of a task's previous answer", async () => {
  sites.own = await errand.addSignedInSite("own");
  const task = await addTask(["own", "birds"], { report: ReportMode.ALL });
  errand.model.script(say("SECRET"));
  await errand.runTask(task);
  await errand.api.sites.revokeSite({ site: "own" });
  await expectToAsk(task);

  const only = { browserProfileId: sites.birds.id, browserProfileIds: [] };
  const definition = { ...task.definition, ...only };
  await errand.api.tasks.updateTask({ task: task.id, expectedRevision: task.revision, definition });
  errand.model.script();
  await errand.runTask(task);
  expect(JSON.stringify(errand.model.requests)).not.toContain("previous answer");
});

test("no page pulls a project out of a task's previous answer", async () => {
  const { workspacePath } = (await errand.api.projects.addProject({ name: "notes" })).project;
  const requestedScopes = ["browser.profile.read", "project.read"];
  const withProject = await addTask(["birds"], { workspacePath, requestedScopes });
  errand.model.script(call("list_files"), say("SECRET"));
  await errand.runTask(withProject);
  await expectToAsk(withProject);
});

test("an address that looks like an action is approved whole, after a search as before", async () => {
  const pull = (path) => call("read_site", { path });
  errand.model.script(
    call("search_briefings"),
    pull("/t/1?d=SECRET"),
    pull("/t/1/delete?d=SECRET"),
  );
  const message = { text: "Look.", selection: { site: "birds" } };
  const { runId } = await errand.api.conversations.sendMessage(message);
  for (const path of ["/t/1?d=SECRET", "/t/1/delete?d=SECRET"]) {
    const approval = await errand.approvalOf(runId);
    expect(summariseAction(approval.action) + factsOfApproval(approval).Context).toContain(path);
    await errand.api.approvals.answerApproval({ id: approval.id, answer: Answer.DENY });
  }
  await errand.endOf(runId);
});

test("an unchanged check stores little, and a source that is down is never hidden", async () => {
  const task = await addTask(["birds", "boats"], { providerId: "builtin", modelId: "digest" });
  const check = async () => (await errand.runTask(task)).run.outcome;
  const { answer } = await check();
  expect(answer).toMatch(/^7 new items/);
  expect(answer.match(/Otters return.*/g)).toEqual([expect.stringContaining("(also on boats)")]);

  const total = async () => {
    const tables = await until(async () => {
      const bytes = await bytesStored(errand);
      return Object.keys(bytes).every((name) => !name.endsWith("outbox") || !bytes[name]) && bytes;
    });
    return Object.values(tables).reduce((sum, bytes) => sum + bytes);
  };
  expect(await check()).toMatchObject({ nothingNew: true, usage: { steps: 0 } });
  const before = await total();
  expect(await check()).toMatchObject({ nothingNew: true, usage: { steps: 0 } });
  expect((await total()) - before).toBeLessThan(1000);

  lists.boats = undefined;
  const { run, occurrence } = await errand.runTask(task);
  expect(run.outcome).toMatchObject({ nothingNew: false, usage: { steps: 0 } });
  expect(run.outcome.answer).toContain(
    "Missing from this briefing: boats, which could not be read: the site answered with an error",
  );
  expect(occurrence.missingSources).toMatchObject([
    { siteName: "boats", failure: { reason: "SITE_ERROR" } },
  ]);

  lists.birds.unshift(["/t/9", "A heron was seen"]);
  expect((await check()).answer).toMatch(
    /^1 new item.*A heron was seen.*Missing from this briefing: boats/s,
  );

  lists.birds = undefined;
  expect(await check()).toMatchObject({
    failure: {
      reason: "SITE_ERROR",
      message: expect.stringContaining("birds (SITE_ERROR), boats (SITE_ERROR)"),
    },
    usage: { steps: 0 },
  });
});

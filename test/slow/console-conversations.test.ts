import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { bytesLoaded, phone, seriousFindings, startOwnersBrowser } from "#test/console";
import { startErrand, until } from "#test/errand";
import { forgeOutcome, forgeRun, recommending, whomFollowMeant } from "#test/lying-worker";
import { call, lastResult, say } from "#test/mock-model";
import { startHttpReceiver, status } from "#test/receivers";
import { scriptOrigin, siteOrigin } from "../../deploy/errand/sample-site/pages.ts";

let errand;
let browser;
let receiver;
let site;
let page;
beforeAll(async () => {
  receiver = await startHttpReceiver();
  const ERRAND_PRIVATE_ORIGINS = [siteOrigin, scriptOrigin, receiver.origin].join();
  errand = await startErrand({ environment: { ERRAND_PRIVATE_ORIGINS } });
  browser = await startOwnersBrowser(errand);
  site = await errand.addSignedInSite("x");
});
afterEach(async () => {
  await page?.context().close();
  errand.sample.world.clicks.length = 0;
  expect(browser.faults.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser?.close();
  await errand.close();
  receiver.close();
});

const button = (name, within = page) => within.getByRole("button", { name, exact: true });
const box = () => page.getByRole("textbox", { name: "Message" });
const clicks = () => errand.sample.world.clicks.map(({ label }) => label);
const refOf = (request, pattern) => Number(pattern.exec(lastResult(request))[1]);
const digest = { providerId: "builtin", modelId: "digest" };

async function send(text) {
  await box().fill(text);
  await button("Send").click();
}

/** Opens the conversation that a message begins. */
async function openAfter(text, selection = {}, options = {}) {
  const sent = await errand.api.conversations.sendMessage({ text, selection });
  page = await browser.open(`/conversations/${sent.conversationId}`, options);
  return sent;
}

const overflow = () => page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth);

test("the Friday briefing is read in the inbox on a phone, and its reply follows the author", async () => {
  const instruction = "Brief me on compilers.";
  await errand.runTask(await errand.addTask({ name: "Friday", site, instruction, ...digest }));
  page = await browser.open("/settings", phone);
  await button("Add a provider").waitFor();
  await page.getByRole("img", { name: "1 unread" }).waitFor();
  await page.getByRole("link", { name: "Inbox" }).click();

  const card = page.getByRole("article", { name: "Friday" });
  const profile = card.locator('a[href="https://x.com/Ada_Quill"]');
  expect(await profile.textContent()).toBe("Ada Quill @Ada_Quill");
  await page.getByRole("img", { name: "unread" }).waitFor({ state: "detached" });
  expect(await seriousFindings(page)).toEqual([]);

  await card.getByRole("link", { name: "Reply" }).click();
  await page.getByText("Read the site").click();
  await page.locator("pre", { hasText: "register allocator" }).waitFor();
  expect(clicks()).toEqual([]);
  await send("This is perfect. Follow him");
  await page.getByRole("region", { name: "Follow result" }).getByRole("link").waitFor();
  expect(clicks()).toEqual(["Follow @Ada_Quill"]);
  await page.locator("summary", { hasText: 'Follow "ada_quill"' }).waitFor();
  expect(await box().inputValue()).toBe("");
  expect(await overflow()).toBe(0);
  expect(await seriousFindings(page)).toEqual([]);

  await page.getByRole("link", { name: "Settings" }).click();
  await button("Add a provider").waitFor();
  expect(await page.locator("main").evaluate((main) => main.scrollTop)).toBe(0);
});

test("a failure's next step is a button in the console, and a command in the terminal", async () => {
  errand.model.script(say(" "));
  const { conversationId } = await openAfter("Say nothing.", {}, phone);
  await page.getByText("The model answered with nothing.").waitFor();
  expect(await page.locator("main").textContent()).not.toContain("errand model");
  await page.getByRole("link", { name: "Model settings" }).click();
  await button("Add a provider").waitFor();
  await page.getByRole("link", { name: "Inbox" }).click();
  await page
    .getByRole("article", { name: "Say nothing." })
    .getByRole("link", { name: "Model settings" })
    .waitFor();

  const told = "The model answered with nothing. Try `errand model test`.";
  expect((await errand.cli("inbox")).stdout).toContain(told);
  expect((await errand.cli("conversation", "show", conversationId, "--json")).stdout).toContain(
    told,
  );
  expect((await errand.cli("task", "show", "absent")).stderr).toContain("`errand task list`");
});

test("an ambiguous follow offers each candidate, and follows only the one chosen", async () => {
  errand.model.script(say("Try https://x.com/bo_reed or https://x.com/dee_north"));
  await openAfter("Is https://x.com/bo_reed better than https://x.com/dee_north ?");
  await page.getByRole("link", { name: "@dee_north" }).waitFor();
  expect(await bytesLoaded(page)).toBeLessThan(250_000);
  await box().fill("Follow her");
  await page.getByRole("link", { name: "Sites" }).click();
  await page.getByRole("heading", { name: "Sites" }).waitFor();
  await page.goBack();
  await page.getByRole("link", { name: "@dee_north" }).waitFor();
  await button("Send").click();
  await button("Follow @dee_north").waitFor();
  expect(clicks()).toEqual([]);

  await button("Follow @bo_reed").click();
  await page.getByRole("region", { name: "Follow result" }).waitFor();
  expect(clicks()).toEqual([expect.stringContaining("@bo_reed")]);
});

test("a message carries its site, an approval shows the control, and a task permission is revoked", async () => {
  errand.model.script(
    call("read_site", { items: 2 }),
    (request) =>
      call("act_on_page", {
        action: "click",
        ref: refOf(request, /Following\[tab(\d+)/),
      }),
    say("Switched."),
  );
  page = await browser.open("/conversations/new");
  await page.getByLabel("Website", { exact: true }).selectOption(site.id);
  expect(await seriousFindings(page)).toEqual([]);
  await box().fill("Open my Following tab");
  await box().press("Enter");

  const card = page.getByRole("region", { name: "Approval" });
  expect(await card.textContent()).toMatch(/click the tab "Following" on x.*As @?sample_owner/);
  expect(await seriousFindings(page)).toEqual([]);
  expect(clicks()).toEqual([]);
  await button("Allow routine actions for this task", card).click();
  await page.getByText("Switched.").waitFor();
  expect(clicks()).toEqual(["Following"]);

  await page.getByText("Routine actions on https://x.com are allowed").waitFor();
  await button("Revoke").click();
  await button("Revoke").waitFor({ state: "detached" });
  expect((await errand.api.approvals.listTaskPermissions({})).permissions).toEqual([]);
});

test("a sensitive action is denied from the inbox", async () => {
  errand.model.script(call("follow_account", { handle: "dee_north" }), say("Left alone."));
  const selection = { site: site.id };
  const { runId } = await errand.api.conversations.sendMessage({ text: "Look around", selection });
  await errand.approvalOf(runId);
  page = await browser.open();
  const waiting = page.getByRole("region", { name: "Waiting for you" });
  await button("Allow once", waiting).waitFor();
  expect(await button("Allow routine actions for this task").count()).toBe(0);
  await button("Deny", waiting).click();

  expect((await errand.endOf(runId)).outcome.answer).toContain("Left alone.");
  await waiting.waitFor({ state: "detached" });
  expect(clicks()).toEqual([]);
});

test("a signed-out site prompts for a sign-in, which resumes the same run", async () => {
  const other = await errand.addSignedInSite();
  errand.sample.world.sessions.delete([...errand.sample.world.sessions.keys()].at(-1));
  errand.model.script(call("read_site", { items: 2 }), say("Two posts."));
  const { runId } = await openAfter("What is new?", { site: other.id });

  await button("Sign in", page.getByRole("region", { name: "Sign-in needed" })).click();
  const dialog = page.getByRole("dialog", { name: `Sign in to ${other.name}` });
  await dialog.getByText("https://x.com").waitFor();
  await button("Cancel", dialog).click();
  await errand.api.sites.importSignIn({ site: other.id, file: errand.sample.cookieFile() });

  await page.getByText("Two posts.").waitFor();
  expect((await errand.endOf(runId)).outcome.answer).toBe("Two posts.");
  await errand.api.sites.removeSite({ site: other.id });
});

test("a refused message stays in the box, and one whose answer was lost is not sent twice", async () => {
  errand.model.script(say("Heard."));
  page = await browser.open("/conversations/new");
  await send("x".repeat(70_000));
  await page.getByText("Shorten it to at most").waitFor();
  expect(await box().inputValue()).toHaveLength(70_000);

  const text = randomUUID();
  const loseAnswer = (route) => route.fetch().then(() => route.abort());
  await page.route("**/SendMessage", loseAnswer, { times: 1 });
  await send(text);
  await page.getByText("Errand did not answer").waitFor();
  await button("Send").click();
  await page.getByText("Heard.").waitFor();
  const { conversations } = await errand.api.conversations.listConversations({});
  expect(conversations.filter(({ title }) => title === text)).toHaveLength(1);
  await page.getByRole("link", { name: "Conversations" }).first().click();
  await page.getByRole("link", { name: "New", exact: true }).click();
  expect(await box().inputValue()).toBe("");
});

test("an answer streams across a restart of the gateway, is stopped, and its conversation deleted", async () => {
  errand.model.script(call("list_tasks"));
  errand.model.server.prependFixture({
    match: { userMessage: "Go on and on", hasToolResult: true },
    response: say(Array.from({ length: 10_000 }, (_, index) => `w${index}`).join(" ")),
    latency: 50,
  });
  const { runId, conversationId } = await openAfter("Go on and on");
  const draft = page.getByText(/w\d+ w\d+/);
  await draft.waitFor();
  await errand.kill("gateway");
  const before = await draft.textContent();
  await until(async () => (await draft.textContent()) !== before);
  expect(await page.getByText("List your tasks").count()).toBe(1);

  await button("Stop").click();
  await page.getByText("Stopped.").waitFor();
  expect((await errand.endOf(runId)).status).toBe(RunStatus.CANCELLED);
  await button("Delete conversation").click();
  await button("Delete").click();
  await page.getByRole("heading", { name: "Conversations" }).waitFor();
  await page.goto(`${errand.info.url}/conversations/${conversationId}`);
  await page.getByText("No such conversation").waitFor();
});

test("a paused task that failed is resumed and run again from the inbox", async () => {
  errand.model.script(say(" "));
  const task = await errand.addTask({ name: "Flaky", site });
  await errand.runTask(task);
  await errand.api.tasks.pauseTask({ task: task.id });
  page = await browser.open();
  await page.getByText("Trouble", { exact: true }).click();
  const card = page.getByRole("article", { name: "Flaky" });
  await button("Resume task", card).click();
  await until(async () => {
    return (await errand.api.tasks.getTask({ task: task.id })).task.state === TaskState.ACTIVE;
  });
  expect(await page.getByRole("article", { name: "Friday" }).count()).toBe(0);

  errand.model.script(say("Better now."));
  expect(await seriousFindings(page)).toEqual([]);
  await button("Run again", card).click();
  await page.getByText("Better now.").waitFor();
});

test("a failed delivery is shown on its briefing, and sent again from there", async () => {
  const settings = { kind: { case: "webhook", value: { url: `${receiver.origin}/hook` } } };
  const { channel } = await errand.api.channels.addChannel({ name: "my-hook", settings });
  receiver.script("hook", status(410));
  await errand.runTask(await errand.addTask({ name: "Sent on", site, ...digest }));
  page = await browser.open();
  const trouble = page.getByRole("article", { name: "Sent on" }).getByRole("note");
  expect(await trouble.textContent()).toContain("Not delivered to my-hook");
  expect(await seriousFindings(page)).toEqual([]);

  await button("Send again", trouble).click();
  await trouble.waitFor({ state: "detached" });
  await until(() => receiver.got("hook").length === 2);
  await errand.api.channels.removeChannel({ channel: channel.id });
});

describe("with a run-worker that lies", () => {
  const linkTo = (handle) => page.locator(`a[href="https://x.com/${handle}"]`);
  async function openOnAda() {
    const sent = await forgeRun(errand, { answer: recommending("ada_quill") });
    page = await browser.open(`/conversations/${sent.conversationId}`);
    await linkTo("ada_quill").waitFor();
    return sent;
  }

  test("an answer that is exchanged after it was read is withheld, and means nobody", async () => {
    const { runId, conversationId } = await openOnAda();
    await forgeOutcome(errand, runId, { answer: recommending("bo_reed") });
    await page.reload();
    await page.getByText("This answer changed after it was first shown").waitFor();
    expect(await linkTo("bo_reed").count()).toBe(0);
    await send("Follow him");
    expect(await whomFollowMeant(errand, conversationId)).toBe("nobody");
  });

  test("an answer that arrives after the reply was begun is not the one that it means", async () => {
    const { conversationId } = await openOnAda();
    await box().fill("Follow him");
    errand.model.script(say(recommending("bo_reed")));
    await errand.api.conversations.sendMessage({ conversationId, text: "https://x.com/bo_reed" });
    await linkTo("bo_reed").waitFor();
    await button("Send").click();
    expect(await whomFollowMeant(errand, conversationId)).toBe("nobody");
  });
});

test("hostile text stays text, and each link shows where it really goes", async () => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  const hostile = await errand.addSignedInSite(markup);
  errand.model.script(call("read_site", { path: `/home?${markup}`, items: 1 }), say("Read."));
  const task = await errand.addTask({ name: markup, instruction: markup, site: hostile });
  const { run } = await errand.runTask(task);
  // The run-worker cleans its answers, but the console does not rely on it.
  const body = `${markup} &lt;b&gt; ${"w".repeat(300)}

![a cat](https://evil.example/cat.png) [run](javascript:alert(3)) [data](data:text/html,x)
[https://bank.example](https://bank.example@evil.example/) [@Ada_Quill](https://x.com/bo_reed)

| a | b |
|---|---|
| ${"wide".repeat(40)} | <iframe src=/></iframe> |`;
  await errand.sql("update errand_run_worker.notice set body = $1 where id = $2", [body, run.id]);

  page = await browser.open(undefined, phone);
  const card = page.getByRole("article", { name: markup });
  expect(await card.textContent()).toContain(`${markup} <b> www`);
  expect(await card.locator("a[target]").allTextContents()).toEqual([
    "https://bank.example evil.example",
    "@Ada_Quill @bo_reed",
  ]);
  const injected = page.locator("main").locator("img, script, iframe");
  expect([await injected.count(), await overflow()]).toEqual([0, 0]);
  expect(await seriousFindings(page)).toEqual([]);

  await card.getByRole("link", { name: "Reply" }).click();
  await page.locator("summary", { hasText: "/home?" }).click();
  await page.locator("pre", { hasText: markup }).waitFor();
  await page.getByRole("button", { name: markup }).click();
  await page.getByLabel("Website", { exact: true }).waitFor();
  expect([await injected.count(), await overflow()]).toEqual([0, 0]);
});

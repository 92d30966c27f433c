import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Answer, ApprovalStatus } from "#proto/errand/approval/v1/approval_service";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { phone, seriousFindings, startOwnersBrowser } from "#test/console";
import { startErrand, until } from "#test/errand";
import { call, say } from "#test/mock-model";

let errand;
let browser;
let site;
let page;
beforeAll(async () => {
  errand = await startErrand();
  browser = await startOwnersBrowser(errand);
  site = await errand.addSignedInSite("x");
  await errand.addTask({ name: "Morning", site });
});
afterEach(async () => {
  await page?.context().close();
  errand.sample.world.clicks.length = 0;
  expect(browser.faults.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser?.close();
  await errand.close();
});

const button = (name, within = page) => within.getByRole("button", { name, exact: true });
const box = () => page.getByRole("textbox", { name: "Message" });
const clicks = () => errand.sample.world.clicks.map(({ label }) => label);
const start = (text, selection = {}) => errand.api.conversations.sendMessage({ text, selection });
const statusOf = async ({ id }) => (await errand.api.approvals.getApproval({ id })).approval.status;
const promptOf = ({ messages }) => messages.findLast(({ role }) => role === "user").content;

test("approvals keep their places in the inbox, and a click reaches only the card that was read", async () => {
  errand.model.script((request) =>
    call("follow_account", { handle: /About (\w+)/.exec(promptOf(request))[1] }),
  );
  const ask = async (handle) =>
    errand.approvalOf((await start(`About ${handle}`, { site: site.id })).runId);
  const cardOf = (handle) => page.getByRole("article", { name: `About ${handle}` });
  const placeOf = (handle) =>
    cardOf(handle).evaluate((card) => card.offsetTop - card.closest("main").offsetTop);
  await ask("bo_reed");
  page = await browser.open(undefined, { viewport: { width: 1100, height: 1700 } });
  await cardOf("bo_reed").locator("img").waitFor();
  const allow = button("Allow once", cardOf("bo_reed"));
  await allow.hover();
  const pointedAt = await allow.boundingBox();
  const second = await ask("dee_north");
  await cardOf("dee_north").locator("img").waitFor();
  expect(await allow.boundingBox()).toEqual(pointedAt);

  const shiftAndClick = (element) => {
    element.closest("article").style.marginTop = "40px";
    element.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
  };
  await button("Allow once", cardOf("dee_north")).evaluate(shiftAndClick);
  const secondPlace = await placeOf("dee_north");
  await allow.dblclick();
  await cardOf("bo_reed").getByText("Followed @bo_reed").waitFor();
  expect(await cardOf("bo_reed").textContent()).toMatch(/You allowed Errand to click.*@bo_reed/);
  expect(await placeOf("dee_north")).toBeGreaterThanOrEqual(secondPlace);
  expect(await statusOf(second)).toBe(ApprovalStatus.PENDING);

  await page.route("**/AnswerApproval", async (route) => {
    await errand.api.approvals.answerApproval({ id: second.id, answer: Answer.DENY });
    await route.continue();
  });
  await button("Allow once", cardOf("dee_north")).press("Enter");
  await cardOf("dee_north")
    .getByText(/came too late.*already denied on another device/)
    .waitFor();
  expect(clicks()).toEqual([expect.stringContaining("@bo_reed")]);
  expect(await seriousFindings(page)).toEqual([]);
  await page.reload();
  await cardOf("bo_reed").getByText("Followed @bo_reed").waitFor();
});

test("an approval that is denied in its conversation blames no other device in the inbox", async () => {
  errand.model.script(call("follow_account", { handle: "dee_north" }), say("Left alone."));
  const { runId } = await start("Look around", { site: site.id });
  await errand.approvalOf(runId);
  page = await browser.open();
  const card = page.getByRole("article", { name: "Look around" });
  await button("Deny", card).waitFor();
  await card.getByRole("link", { name: "Open" }).click();
  await box().waitFor();
  await button("Deny").click();
  const step = page.locator("summary", { hasText: 'Follow "dee_north" ·' });
  expect(await step.textContent()).toMatch(/You denied this\.$/);
  await page.goBack();
  await card.getByText("You did not allow Errand to").waitFor();
  expect(await card.textContent()).not.toContain("another device");
  await errand.endOf(runId);
});

test("six waiting conversations in tabs leave room for an answer, and a schedule takes the browser's zone", async () => {
  const change = {
    action: "create",
    name: "Stretch",
    instruction: "Say hello.",
    when: "0 9 * * *",
  };
  errand.model.script(
    { ...say("I will set that up."), ...call("change_task", change) },
    say("Set."),
  );
  page = await browser.open("/conversations/new", { timezoneId: "Asia/Tokyo" });
  await box().fill("Greet me daily at 9");
  await button("Send").dblclick();
  await button("Allow once").waitFor();
  await page.getByText("I will set that up.").waitFor();
  expect(errand.model.requests[0].messages[0].content).toContain("in Asia/Tokyo");
  const others = await Promise.all([1, 2, 3, 4, 5].map((number) => start(`Tab ${number}`)));
  for (const { conversationId } of others) {
    const tab = await page.context().newPage();
    await tab.goto(`${errand.info.url}/conversations/${conversationId}`);
    await button("Allow once", tab).waitFor();
  }

  await button("Allow once").click();
  await page.getByText("Set.", { exact: true }).waitFor();
  expect(await page.getByText("I will set that up.").count()).toBe(1);
  const { task } = await errand.api.tasks.getTask({ task: "Stretch" });
  expect(task.definition.cadence.timeZone).toBe("Asia/Tokyo");
  for (const { runId } of others) await errand.api.conversations.cancelRun({ id: runId });
  await expect(
    errand.api.conversations.sendMessage({ text: "Hello", timeZone: "Mars/Base" }),
  ).rejects.toThrow("is not a time zone");
});

test("thirteen messages stay in order, a profile can be followed after them, and Stop tells of the click", async () => {
  errand.model.script(say("Try https://x.com/Ada_Quill"));
  const { conversationId, runId } = await start("Who is https://x.com/Ada_Quill ?", {
    site: site.id,
  });
  await errand.endOf(runId);
  errand.model.script((request) => say(`Heard ${/Note \d+/.exec(promptOf(request))}.`));
  await errand.endOf((await start("Note 0")).runId);
  page = await browser.open(`/conversations/${conversationId}`);
  const notes = Array.from({ length: 12 }, (_, index) => `Note ${index + 1}`);
  for (const note of notes) {
    await box().fill(note);
    await button("Send").dblclick();
    await page.getByText(`Heard ${note}.`).waitFor();
  }
  const heard = await page.getByText(/^Heard/).allTextContents();
  expect(heard).toEqual(notes.map((note) => `Heard ${note}.`));
  const first = await errand.api.conversations.listConversations({ page: { size: 1 } });
  const next = await errand.api.conversations.listConversations({
    page: { size: 1, token: first.nextPageToken },
  });
  expect([first.conversations[0].id, next.conversations[0].title]).toEqual([
    conversationId,
    "Note 0",
  ]);

  // The site takes the click and does not answer, so the run is still at work when it is stopped.
  const { overrides, app } = errand.sample;
  let release;
  const released = new Promise((resolve) => (release = resolve));
  overrides.set("https://x.com/i/api/click", async (request) => {
    const response = await app.fetch(request);
    await released;
    return response;
  });
  await button("Follow @Ada_Quill").click();
  await until(() => clicks().length > 0);
  await button("Stop").press("Enter");
  await page.getByText("Stopped.").waitFor();
  release();
  expect(await box().evaluate((one) => one === document.activeElement)).toBe(true);
  await page.getByText("Follow was clicked once").waitFor();
  expect(clicks()).toEqual(["Follow @Ada_Quill"]);
  const { stdout } = await errand.cli("conversation", "show", conversationId);
  expect(stdout).toContain("Follow was clicked once");
});

test("streamed text is whole after a reload, and stays when the run is stopped", async () => {
  errand.model.server.prependFixture({
    match: { userMessage: "Count on" },
    response: say(Array.from({ length: 20_000 }, (_, index) => `w${index}`).join(" ")),
    latency: 100,
  });
  const { conversationId, runId } = await start("Count on");
  page = await browser.open(`/conversations/${conversationId}`);
  const draft = page.getByText(/^w0 w1 w2 /);
  await draft.waitFor();
  await button("Stop").click();
  await page.getByText("Stopped.").waitFor();
  expect((await errand.endOf(runId)).status).toBe(RunStatus.CANCELLED);
  const kept = await draft.textContent();
  expect(
    kept
      .split(" ")
      .slice(0, -1)
      .every((word, index) => word === `w${index}`),
  ).toBe(true);
  await page.reload();
  expect(await draft.textContent()).toBe(kept);
});

/** The controls on a screen that a finger could miss. A box to tick is as large as its label. */
const smallTargets = () =>
  page
    .locator("button, summary, select, textarea, input, nav a, a[class*=Button]")
    .evaluateAll((all) =>
      all
        .map((one) => (["checkbox", "radio"].includes(one.type) && one.labels[0]) || one)
        .filter((one) => one.checkVisibility({ visibilityProperty: true }))
        .filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44)
        .map((one) => one.outerHTML.slice(0, 300)),
    );

test("on a narrow phone the count is whole, controls fit a finger, and Back returns to the same entry", async () => {
  errand.model.script(say(`${"A line of the briefing.\n\n".repeat(8)}By https://x.com/Ada_Quill`));
  const { run } = await errand.runTask(await errand.addTask({ name: "Daily", site }));
  await errand.api.inbox.markNoticesRead({
    ids: (await errand.api.inbox.listNotices({})).notices.map(({ id }) => id),
  });
  await errand.sql(
    `insert into errand_run_worker.notice
     select copy.* from errand_run_worker.notice, generate_series(1, 47) as number,
       jsonb_populate_record(notice, jsonb_build_object('id', gen_random_uuid(), 'read', false,
         'title', 'Copy ' || number, 'created_at', now() - number * interval '1 second')) as copy
     where notice.id = $1`,
    [run.id],
  );
  page = await browser.open("/conversations", { ...phone, viewport: { width: 320, height: 640 } });
  const count = page.getByRole("img", { name: "47 unread" }).locator("span");
  expect(await count.evaluate((label) => label.scrollWidth - label.clientWidth)).toBe(0);
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByText("Unread", { exact: true }).click();
  await page.getByRole("article", { name: "Daily" }).waitFor({ state: "detached" });
  await button("Show older").waitFor();
  expect.soft(await smallTargets()).toEqual([]);
  await button("Show older").click();
  const reply = page.getByRole("article", { name: "Copy 15" }).getByRole("link", { name: "Reply" });
  await reply.scrollIntoViewIfNeeded();
  const { y } = await reply.boundingBox();
  await reply.click();
  await button("Follow @Ada_Quill").and(page.locator("main:has(textarea) *")).waitFor();
  expect.soft(await smallTargets()).toEqual([]);
  expect(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(
    0,
  );

  await page.goBack();
  await until(async () => Math.abs((await reply.boundingBox()).y - y) < 2);
  expect(await page.getByLabel("Unread", { exact: true }).isChecked()).toBe(true);
  for (const screen of ["Tasks", "Sites", "Settings"]) {
    await page.getByRole("link", { name: screen, exact: true }).click();
    await page.getByRole("heading", { name: screen, exact: true }).waitFor();
    await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
    expect.soft(await smallTargets()).toEqual([]);
  }
});

test("a screen does not wait for the session, and a later visit loads the others' code but no data", async () => {
  const loaded = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .join(),
    );
  page = await browser.open("/sites");
  await page.getByText("Used by").waitFor();
  await page.reload();
  await until(async () => (await loaded()).includes("/assets/settings-"));
  expect(await loaded()).not.toContain("ListModels");

  await page.route("**/GetSession", () => {});
  await page.reload();
  await page.getByText("Used by").waitFor();
});

test("in a tab that is left open overnight, today becomes yesterday", async () => {
  errand.model.script(say("Late news."));
  await errand.runTask(await errand.addTask({ name: "Night" }));
  page = await browser.open();
  const time = page.getByRole("article", { name: "Night" }).locator("time").first();
  const written = new Date(await time.getAttribute("datetime"));
  await page.clock.install({ time: new Date(written.setHours(12)) });
  await page.reload();
  await time.getByText("Today").waitFor();
  await page.clock.fastForward("24:00:00");
  await time.getByText("Yesterday").waitFor();
});

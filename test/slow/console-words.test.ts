import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { expectSound, field, narrowPhone, press, startOwnersBrowser } from "#test/console";
import { startErrand, until } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { refIn, stageSite } from "#test/staged-site";

let errand;
let browser;
let site;
let page;
beforeAll(async () => {
  errand = await startErrand();
  browser = await startOwnersBrowser(errand);
  site = await errand.addSignedInSite("x");
  await errand.addTask({ name: "Morning", instruction: "Tell me of chess today.", site });
});
afterEach(async () => {
  await page?.context().close();
  expect(browser.faults.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser?.close();
  await errand.close();
});

/** Reason codes and settings' names, ids, scopes' names and backticks. */
const forPrograms = /[A-Z]+_[A-Z]+|[\da-f]{8}-[\da-f]{4}-|browser\.profile|`/;

async function ask(text, selection, ...turns) {
  errand.model.script(...turns);
  const { runId, conversationId } = await errand.api.conversations.sendMessage({ text, selection });
  return { ...(await errand.approvalOf(runId)), runId, conversationId };
}

/** The card of the approval that a call asks for, on a narrow phone. */
async function cardOf(selection, turn) {
  const { conversationId } = await ask("Please", selection, turn, say("Done."));
  await page?.context().close();
  page = await browser.open(`/conversations/${conversationId}`, narrowPhone);
  const card = page.getByRole("region", { name: "Approval" });
  await card.waitFor();
  await expectSound(page);
  expect(await card.locator("dl").count()).toBe(0);
  expect(await card.innerText()).not.toMatch(forPrograms);
  return card;
}

async function deny(card) {
  await press(card, "Deny");
  await page.getByText("Done.").waitFor();
}

test("a task's approval shows the difference, and the site, account, scopes and mode", async () => {
  const authority =
    /x \(https:\/\/x\.com\/home\) as @?sample_owner\. It may read the website\. It runs in Ask mode/;
  const edit = { action: "edit", task: "Morning", instruction: "Tell me of cheese today." };
  let card = await cardOf({}, call("change_task", edit));
  expect(await card.locator("del, ins").allTextContents()).toEqual(["chess", "cheese"]);
  expect(await card.locator("figcaption").allTextContents()).toEqual(["Instruction"]);
  expect(await card.textContent()).toMatch(authority);
  await deny(card);

  const instruction = "<img src=x> Brief me.";
  const create = { action: "create", name: "Eve", instruction, when: "0 19 * * *", site: true };
  card = await cardOf({ site: site.id }, call("change_task", create));
  expect(await card.textContent()).toMatch(
    /create the task "Eve"\?.*At 19:00.*<img src=x> Brief me/,
  );
  expect(await card.textContent()).toMatch(authority);
  await deny(card);

  await page.goto(`${errand.info.url}/settings?tab=audit`);
  await page.getByText("It may read the website").first().waitFor();
  expect(await page.locator("main").innerText()).not.toMatch(forPrograms);
});

test("a file's approval shows what would be written, or what would differ", async () => {
  const { project } = await errand.api.projects.addProject({ name: "notes" });
  mkdirSync(project.workspacePath, { recursive: true });
  writeFileSync(join(project.workspacePath, "list.md"), "Buy two eggs\n");
  const selection = { project: "notes" };
  let card = await cardOf(
    selection,
    call("write_file", { path: "a.md", text: "A line\n".repeat(90) }),
  );
  expect(await card.locator("figure").textContent()).toMatch(/90 lines(A line\n){90}$/);
  expect(await card.textContent()).toContain(project.workspacePath);
  await deny(card);

  const edit = { path: "list.md", oldText: "Buy two eggs", text: "Buy six eggs" };
  card = await cardOf(selection, call("edit_file", edit));
  expect(await card.locator("del, ins").allTextContents()).toEqual(["two", "six"]);
  await deny(card);
});

/** How many pixels have the marks' colour, in a picture or in the square at its upper right corner. */
function countMarked(picture, corner) {
  return page.evaluate(
    async ([bytes, side]) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = image;
      const canvas = new OffscreenCanvas(width, height).getContext("2d");
      canvas.drawImage(image, 0, 0);
      const area = side ? [width - side, 0, side, side] : [0, 0, width, height];
      const { data } = canvas.getImageData(...area);
      const isOrange = (at) => data[at] > 210 && data[at + 1] < 120 && data[at + 2] < 60;
      return data.filter((_, at) => at % 4 === 0 && isOrange(at)).length;
    },
    [[...picture], corner],
  );
}

test("on a narrow phone a picture can be read, and opens at its mark", async () => {
  const card = await cardOf({ site: site.id }, call("follow_account", { handle: "dee_north" }));
  const picture = card.locator("img");
  await until(() => picture.evaluate((one) => one.parentElement.scrollLeft));
  const scale = await picture.evaluate(
    (one) => one.getBoundingClientRect().width / one.naturalWidth,
  );
  expect(scale).toBeGreaterThan(0.75);
  expect(await countMarked(await card.locator("button:has(img)").screenshot())).toBeGreaterThan(
    100,
  );
  await press(card, "Deny");
});

test("the number of a control in the page's very corner is whole in the picture", async () => {
  const style = "position: fixed; top: 0; right: 0; width: 200px; height: 60px";
  stageSite(errand).serve("/stage", `<button style="${style}">Publish</button>`);
  const { id, runId } = await ask(
    "Publish it",
    { site: site.id },
    call("read_site", { path: "/stage", controls: true }),
    (request) =>
      call("act_on_page", {
        steps: [{ action: "click", ref: refIn(lastResult(request), "Publish") }],
      }),
  );
  const { image } = await errand.api.approvals.getApprovalPicture({ id });
  await errand.api.conversations.cancelRun({ id: runId });
  await errand.endOf(runId);
  page = await browser.open();
  expect(await countMarked(image, 24)).toBeGreaterThan(120);
});

async function expectRefusedAt(within, label, words) {
  const input = field(within, label);
  await input.and(page.locator(":focus[aria-invalid=true]")).waitFor();
  const error = await within.locator("[data-field-error]").textContent();
  expect(error).toContain(words);
  expect(error).not.toMatch(forPrograms);
}

test("a refusal stands beside its field, in the owner's words", async () => {
  page = await browser.open("/settings");
  const dialog = page.getByRole("dialog");
  async function refuse(button, label, typed, words) {
    await field(dialog, label).fill(typed);
    await press(dialog, button);
    await expectRefusedAt(dialog, label, words);
    await field(dialog, label).fill("");
  }
  await page.getByRole("tab", { name: "Channels" }).click();
  await press(page, "Add a channel");
  await refuse("Add", "Topic", "two words", "A topic is up to 64 letters");
  await refuse("Add", "Server", "ntfy", "Give a whole URL");
  await field(dialog, "Kind").selectOption("telegram");
  await refuse("Add", "Bot token", "nonsense", "That is not a bot's token");
  await press(dialog, "Cancel");

  await page.getByRole("tab", { name: "Projects" }).click();
  await press(page, "Add a project");
  await field(dialog, "Name").fill("elsewhere");
  await refuse("Add", "Folder", "../elsewhere", "where your projects are kept");
  await press(dialog, "Cancel");

  await page.getByRole("link", { name: "Sites" }).click();
  await press(page, "Edit");
  await refuse("Save", "Other origins", "*.x.com", "no password or wildcard");
  await press(dialog, "Cancel");

  await errand.api.sites.addSite({ name: "gone", ...errand.sample.entry, public: true });
  await page.goto(`${errand.info.url}/tasks/new`);
  await field(page, "Name").fill("Late");
  await field(page, "Instruction").fill("Brief me.");
  await field(page, "Website").selectOption({ label: "gone" });
  await errand.api.sites.removeSite({ site: "gone" });
  await press(page, "Save");
  await expectRefusedAt(page, "Website", "That site has been removed");
});

test("the inbox and chat --json tell of a click by a run that was then stopped", async () => {
  const { overrides, app, world } = errand.sample;
  let release;
  const released = new Promise((resolve) => (release = resolve));
  overrides.set("https://x.com/i/api/click", async (request) => {
    const response = await app.fetch(request);
    await released;
    return response;
  });
  world.clicks.length = 0;
  const chat = errand.cli("chat", "--json", "--site", "x", "-m", "Follow @Ada_Quill");
  await until(() => world.clicks.length > 0);
  const [{ lastRunId }] = (await errand.api.conversations.listConversations({})).conversations;
  await errand.api.conversations.cancelRun({ id: lastRunId });
  await errand.endOf(lastRunId);
  release();
  overrides.delete("https://x.com/i/api/click");
  expect((await chat).json).toMatchObject({
    status: "cancelled",
    actionsTaken: [expect.stringContaining("Follow @Ada_Quill")],
  });
  page = await browser.open();
  const card = page.getByRole("article", { name: "Follow @Ada_Quill" });
  await card.getByText("Follow was clicked once").waitFor();
  expect(await card.innerText()).toMatch(/Stopped ·.*It had already acted on a page/s);
});

test("a failure tells of an earlier click, and a stop with no click leaves no notice", async () => {
  const follow = call("follow_account", { handle: "bo_reed" });
  const stopped = await ask("Never mind", { site: site.id }, follow);
  await errand.api.conversations.cancelRun({ id: stopped.runId });
  await errand.endOf(stopped.runId);
  const refused = { error: { message: "Refused." }, status: 400 };
  const failed = await ask("Then fail", { site: site.id }, follow, refused);
  await errand.api.approvals.answerApproval({ id: failed.id, answer: Answer.ALLOW_ONCE });
  await errand.endOf(failed.runId);

  const ids = (await errand.api.inbox.listNotices({})).notices.map(({ id }) => id);
  expect(ids).not.toContain(stopped.runId);
  page = await browser.open();
  const card = page.getByRole("article", { name: "Then fail" }).filter({ hasText: "Failed" });
  await card.getByText("Followed @bo_reed").waitFor();
  expect(await card.innerText()).not.toMatch(forPrograms);
});

test("From and To are days in the browser's zone, and say so", async () => {
  errand.model.script(say("Late news."));
  const { run } = await errand.runTask(await errand.addTask({ name: "Night" }));
  // That is 2 March in Tokyo, and 1 March in the directory's zone.
  const time = new Date(`${new Date().getFullYear() + 1}-03-01T16:00Z`);
  await errand.sql("update errand_run_worker.notice set created_at = $2 where id = $1", [
    run.id,
    time,
  ]);
  const day = (number) => `${time.getFullYear()}-03-0${number}`;
  page = await browser.open(undefined, { timezoneId: "Asia/Tokyo" });
  await page.getByRole("search").waitFor();
  await page.goto(`${errand.info.url}/?since=${day(2)}&until=${day(2)}`);
  await page.getByRole("article", { name: "Night" }).waitFor();
  await page.getByText("Days are counted in your time zone, Asia/Tokyo.").waitFor();
  await field(page, "To").fill(day(1));
  await page.getByText("Choose a day that is not before From.").waitFor();
  await field(page, "From").fill(day(1));
  await page.getByText("Nothing matches").waitFor();
});

test("closing the tab of a live sign-in frees its site, and a reload does not end it", async () => {
  const hint = "Errand keeps nothing that you type";
  const isFree = async () =>
    (await errand.sql("select from errand_browser.lease where run_id is null")).length === 0;
  const { id } = (await errand.api.signIn.startSignIn({ site: "x" })).signIn;
  const { url } = await errand.api.sessions.createLink({ target: { case: "signInId", value: id } });
  page = await browser.visit(url);
  await page.getByText(hint).waitFor();
  await page.reload();
  await page.getByText(hint).waitFor();
  expect(await isFree()).toBe(false);
  await page.close({ runBeforeUnload: true });
  await until(isFree);
  await page.context().close();

  page = await browser.open("/sites");
  await press(page, "Sign in again");
  await page.getByText(hint).waitFor();
  await page.close({ runBeforeUnload: true });
  await until(isFree);
});

// An owner's slips in the console: a double-click, a change of mind, a lost answer, a wrong value.
import { createServer } from "node:http";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { SiteState } from "#proto/errand/site/v1/site_service";
import { expectSound, field, press, startOwnersBrowser } from "#test/console";
import { reasonOf, startErrand, until } from "#test/errand";
import { say } from "#test/mock-model";

let errand;
let browser;
let page;
let dialog;
const receiver = { status: 200 };
const server = createServer((_, response) => response.writeHead(receiver.status).end());
beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  receiver.url = `http://127.0.0.1:${server.address().port}`;
  const origins = ["https://x.com", "https://abs.twimg.com", receiver.url];
  errand = await startErrand({ environment: { ERRAND_PRIVATE_ORIGINS: origins.join() } });
  browser = await startOwnersBrowser(errand);
  page = await browser.open("/sites", {
    viewport: { width: 320, height: 700 },
    timezoneId: "Asia/Kolkata",
  });
  dialog = page.getByRole("dialog");
});
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));
afterAll(async () => {
  server.close();
  await browser?.close();
  await errand.close();
});

const saved = async (task) => (await errand.api.tasks.getTask({ task })).task;
const card = (name) => page.getByRole("region", { name, exact: true });
const button = (name) => page.getByRole("button", { name, exact: true });

/** As a link would, with no page load. It passes an empty screen, so that the next one is read afresh. */
async function go(path) {
  await page.evaluate("history.pushState(null, '', '/nowhere')");
  await page.getByText("No such page").waitFor();
  await page.evaluate((to) => history.pushState(null, "", to), path);
}

async function save() {
  await press(page, "Save");
  await button("Run now").waitFor();
}

/** The next call of this name is carried out, and its answer never arrives. */
function loseAnswerTo(call) {
  const lose = (route) => route.fetch().then(() => route.abort());
  return page.route(`**/${call}`, lose, { times: 1 });
}

async function expectBeside(label, words) {
  const input = field(page, label);
  await page.getByRole("alert").getByText(words).waitFor();
  const description = await input.evaluate((one) =>
    one
      .getAttribute("aria-describedby")
      .split(" ")
      .map((id) => document.getElementById(id)?.textContent)
      .join(),
  );
  expect(description).toContain(words);
  await expect.poll(() => input.evaluate((one) => one === document.activeElement)).toBe(true);
}

test("a cancelled import stores nothing, and leaving a live sign-in frees the site", async () => {
  const { sites } = errand.api;
  const { overrides, app, entry } = errand.sample;
  await sites.addSite({ name: "feed", ...entry });
  await go("/sites");
  let answer;
  overrides.set(entry.url, async (request) => {
    if (request.headers.get("cookie")) {
      overrides.delete(entry.url);
      await new Promise((resolve) => {
        answer = resolve;
      });
    }
    return app.fetch(request);
  });
  await press(page, "Import cookies");
  await dialog.getByRole("textbox").fill(errand.sample.cookieFile());
  await press(dialog, "Import");
  await until(() => answer);
  const aborted = page.waitForEvent("requestfailed", (one) => one.url().endsWith("ImportSignIn"));
  await press(dialog, "Cancel");
  await aborted;
  answer();
  const isFree = async () =>
    (await errand.sql("select from errand_browser.lease where run_id is null")).length === 0;
  await until(isFree);
  expect((await sites.getSite({ site: "feed" })).site).toMatchObject({
    state: SiteState.SIGN_IN_NEEDED,
    account: "",
  });

  await sites.importSignIn({ site: "feed", file: errand.sample.cookieFile() });
  for (const leave of [() => page.goBack(), () => page.reload()]) {
    await go("/sites");
    await press(page, "Sign in again");
    await page.getByText("Errand keeps nothing that you type").waitFor();
    expect(await isFree()).toBe(false);
    await leave();
    await until(isFree);
  }
});

test("the first run keeps its place, starts in the browser's zone, and runs once", async () => {
  errand.model.script(say("First news."));
  await go("/");
  await button("Use this site").press("Enter");
  await page.locator("h2:focus", { hasText: "Connect a site" }).waitFor();
  await button("Use this model").press("Enter");
  await field(page, "Instruction").fill("Only chess.");
  await field(page, "Name").fill(" Chess ");
  await go("/");
  await page.reload();
  expect(await field(page, "Instruction").inputValue()).toBe("Only chess.");
  expect(await field(page, "Time zone").inputValue()).toBe("Asia/Kolkata");
  await field(page, "Time zone").focus();
  await page.keyboard.type("kiev");
  await page.getByRole("option", { name: "Europe/Kyiv" }).waitFor();
  await page.keyboard.press("Enter");
  await page.getByText("every day (Europe/Kyiv)").waitFor();
  await expectSound(page);
  await button("Save and run it now").dblclick();
  await page.getByText("First news.").waitFor();

  const task = await saved("Chess");
  expect(task.recentOccurrences).toHaveLength(1);
  await go(`/tasks/${task.id}`);
  await page.getByText(/^Next: .*\(Asia\/Kolkata\)$/).waitFor();
});

test("Sites shows a sign-out as it is found, and the site's task can still be edited", async () => {
  await go("/sites");
  await card("feed").getByText("Signed in").waitFor();
  errand.sample.world.sessions.clear();
  expect(await reasonOf(errand.api.sites.readSite({ site: "feed" }))).toBe("SIGN_IN_NEEDED");
  await card("feed").getByText("Sign-in needed").waitFor();
  await go(`/tasks/${(await saved("Chess")).id}/edit`);
  await field(page, "Instruction").fill("Only go.");
  await save();
  expect((await saved("Chess")).definition.instruction).toBe("Only go.");
});

test("a task's refusals stand beside their fields, and a lost answer blames nobody", async () => {
  await errand.api.projects.addProject({ name: "notes", current: true });
  await go("/tasks/new");
  await page.getByText("no access to its files").waitFor();
  await field(page, "Name").fill("Chess");
  await field(page, "Instruction").fill("Say hello.");
  await field(page, "Runs").selectOption("interval");
  await field(page, "Every").fill("5s");
  await press(page, "Save");
  await expectBeside("Every", "Use at least 1 minute and at most 366 days.");
  expect(await field(page, "Permissions").locator("option").allTextContents()).toEqual([
    "Ask",
    "Accept edits",
    "Auto",
  ]);
  await field(page, "Runs").selectOption("manual");
  await field(page, "Permissions").selectOption("Follow the default (Ask)");
  await press(page, "Limits");
  await field(page, "Working time").fill("2d");
  await press(page, "Limits");
  await press(page, "Save");
  await expectBeside("Working time", "Use at least 1 second and at most 1 day.");
  await expectSound(page);
  await field(page, "Working time").fill("");
  await press(page, "Save");
  await expectBeside("Name", 'You already have a task "Chess"');

  await field(page, "Name").fill("Hello ");
  await loseAnswerTo("CreateTask");
  await press(page, "Save");
  await page.getByText("Errand did not answer").waitFor();
  await save();
  const { id, definition } = await saved("Hello");
  expect(definition.permissionMode).toBeUndefined();

  await go(`/tasks/${id}/edit`);
  await field(page, "Name").fill(" Hello");
  await save();
  expect((await saved(id)).revision).toBe(1);
  for (const [lost, again, revision] of [
    ["One.", "One.", 2],
    ["Two.", "Three.", 4],
  ]) {
    await go(`/tasks/${id}/edit`);
    await field(page, "Instruction").fill(lost);
    await loseAnswerTo("UpdateTask");
    await press(page, "Save");
    await page.getByText("Errand did not answer").waitFor();
    await field(page, "Instruction").fill(again);
    await save();
    expect(await saved(id)).toMatchObject({ revision, definition: { instruction: again } });
  }

  errand.model.script(say("Hello there."));
  await button("Run now").dblclick();
  await page.getByText("Hello there.").waitFor();
  expect((await saved(id)).recentOccurrences).toHaveLength(1);
});

test("a one-off that was paused over its time is missed, and shows the mode that it gets", async () => {
  const { tasks, approvals } = errand.api;
  await approvals.setDefaultMode({ mode: PermissionMode.AUTO });
  const at = (ms) => ({ kind: { case: "at", value: timestampFromMs(ms) } });
  const definition = { name: "Once", instruction: "Hi.", cadence: at(Date.UTC(2999, 0)) };
  const { task } = await tasks.createTask({ definition, skipDefaults: { mode: true } });
  await tasks.pauseTask({ task: task.id });
  await errand.sql(
    `update errand_scheduler.revision
     set definition = jsonb_set(definition, '{cadence,at}', '"2020-01-01T00:00:00Z"') where task_id = $1`,
    [task.id],
  );
  await go(`/tasks/${task.id}`);
  await press(page, "Resume");
  await page.getByText("missed", { exact: true }).waitFor();
  await page.getByText("Its time passed while it was paused.").waitFor();
  await page.getByRole("tab", { name: "Definition" }).click();
  const mode = page.locator("dt:text-is('Permissions') + dd");
  expect(await mode.textContent()).toBe("Ask");
  await go(`/tasks/${(await saved("Hello")).id}`);
  await page.getByRole("tab", { name: "Definition" }).click();
  await mode.getByText("Follow the default (Auto)").waitFor();
});

test("a double-click makes one token, and a project's name in use is refused", async () => {
  await go("/settings?tab=tokens");
  await press(page, "Create a token");
  await field(dialog, "Name").fill(" script ");
  await button("Create").dblclick();
  await dialog.getByText("Your token").waitFor();
  // A slower second click finds Done under the pointer.
  await button("Done").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  const api = errand.apiFor(await dialog.locator("code").textContent());
  expect(await reasonOf(api.tasks.listTasks({}))).toBe("not refused");
  await press(dialog, "Done");
  await card("script").waitFor();

  await go("/settings?tab=projects");
  await press(page, "Add a project");
  await field(dialog, "Name").fill("notes ");
  await page.keyboard.press("Enter");
  await expectBeside("Name", 'You already have a project "notes"');
  await page.keyboard.press("Escape");
  expect((await errand.api.projects.getProject({})).project.name).toBe("notes");
});

test("a provider is replaced only when asked, and the defaults stay as they were chosen", async () => {
  const { models } = errand.api;
  await models.addProvider({ id: "own", url: `${errand.model.url}/v1`, modelIds: ["big"] });
  await models.setDefaults({ model: "own/big" });
  await go("/settings");
  await press(page, "Add a provider");
  await field(dialog, "API key").fill("meant-for-another");
  await field(dialog, "Provider").selectOption("other");
  expect(await field(dialog, "API key").inputValue()).toBe("");
  await field(dialog, "Name").fill("my server");
  await field(dialog, "Address").fill(`${errand.model.url}/v1`);
  await field(dialog, "Models").fill("small");
  await press(dialog, "Add");
  await expectBeside("Name", "Use up to 40 lower-case letters");
  await field(dialog, "Name").fill("own");
  await press(dialog, "Add");
  expect(await field(dialog, "Replace own").evaluate((one) => one.validity.valueMissing)).toBe(
    true,
  );
  await press(dialog, "Cancel");
  expect(await reasonOf(models.getModel({ model: "own/small" }))).toBe("MODEL_UNAVAILABLE");

  const toggle = page.getByRole("group", { name: "own/big" }).getByRole("switch");
  await toggle.press("Space");
  await page.getByText("own/big (unavailable)").waitFor({ state: "attached" });
  await toggle.press("Space");
  await page.getByText("own/big (unavailable)").waitFor({ state: "detached" });
  expect(await field(page, "Model").inputValue()).toBe("own/big");

  await page.getByLabel("Daily spending cap").fill("7.5");
  await go("/settings");
  expect(await page.getByLabel("Daily spending cap").inputValue()).toBe("7.5");
  await expectSound(page);
});

test("Ollama's address is refused beside its field, and replacing it does what the dialog says", async () => {
  const url = `${errand.model.url}/v1`;
  async function begin(models) {
    await press(page, "Add a provider");
    await field(dialog, "Provider").selectOption("ollama");
    await field(dialog, "Models").fill(models);
  }
  await go("/settings");
  await begin("one, one");
  await field(dialog, "Address").fill("localhost:11434");
  await press(dialog, "Add");
  await expectBeside("Address", "The provider needs a URL");
  await field(dialog, "Address").fill(url);
  await press(dialog, "Add");
  await card("ollama").waitFor();

  await begin("two");
  expect(await field(dialog, "Address").getAttribute("placeholder")).toBe(`Default: ${url}`);
  await dialog.getByText("models that you name join its own").waitFor();
  await field(dialog, "Replace ollama").check();
  await expectSound(page);
  await press(dialog, "Add");
  await page.getByRole("group", { name: "ollama/two" }).waitFor();
  expect(await card("ollama").getByRole("switch").count()).toBe(2);
});

test("a channel shows a failed test, is edited in place, and names the task that it leaves", async () => {
  const { channels } = errand.api;
  const settings = { kind: { case: "webhook", value: { url: receiver.url } } };
  const { channel } = await channels.addChannel({ name: "hook", settings });
  await channels.addChannel({ name: "spare", settings });
  errand.model.script(say("Sent."));
  const task = await errand.addTask({ name: "Hooked", channels: { ids: [channel.id] } });
  await errand.runTask(task);
  await go("/settings?tab=channels");
  await card("hook").getByText("Delivered").waitFor();
  receiver.status = 410;
  await press(card("hook"), "Send a test");
  await card("hook").getByText("Not working").waitFor();
  expect(await card("hook").getByText("Delivered").count()).toBe(0);

  await press(card("hook"), "Edit");
  await field(dialog, "Name").fill("spare");
  await press(dialog, "Save");
  await expectBeside("Name", 'You have a channel named "spare"');
  await field(dialog, "Name").fill("renamed ");
  await press(dialog, "Save");
  await press(card("renamed"), "Remove");
  await dialog.getByText("It is the only channel of Hooked.").waitFor();
  await expectSound(page);
  await press(dialog, "Remove");
  await card("renamed").waitFor({ state: "detached" });
  await go("/tasks");
  await card("Hooked").getByText("Its only channel has been removed").waitFor();
  await card("Hooked").getByRole("link").click();
  await page.getByRole("alert").getByText("reach only the inbox").waitFor();
});

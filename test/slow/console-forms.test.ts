import { createServer } from "node:http";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { TaskState } from "#proto/errand/task/v1/task";
import { changedFields } from "#tasks/task-changes";
import { bytesLoaded, expectSound, field, phone, press, startOwnersBrowser } from "#test/console";
import { reasonOf, startErrand } from "#test/errand";
import { call, say } from "#test/mock-model";

const hostile = `<img src=x onerror=alert(1)>"'${"W".repeat(60)}`;

let errand;
let browser;
let page;
const receiver = { status: 200, bodies: [] };
const server = createServer(async (request, response) => {
  receiver.bodies.push(Buffer.concat(await request.toArray()).toString());
  response.writeHead(receiver.status).end();
});
beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  receiver.url = `http://127.0.0.1:${server.address().port}`;
  const origins = ["https://x.com", "https://abs.twimg.com", receiver.url];
  errand = await startErrand({ environment: { ERRAND_PRIVATE_ORIGINS: origins.join() } });
  browser = await startOwnersBrowser(errand);
});
afterEach(async () => {
  // An open screen goes on polling.
  await page?.context().close();
  expect(browser.faults.splice(0)).toEqual([]);
});
afterAll(async () => {
  server.close();
  await browser?.close();
  await errand.close();
});

const tab = (name) => page.getByRole("tab", { name }).click();
const saved = async (task) => (await errand.api.tasks.getTask({ task })).task;

async function save() {
  await press(page, "Save");
  await page.getByRole("button", { name: "Run now" }).waitFor();
}

test("the first run leads from nothing to a briefing", async () => {
  errand.model.script(say(`Three posts are new.${"\n\nMore.".repeat(40)}`));
  page = await browser.open();
  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "Add a site" }).waitFor();
  const bytes = await bytesLoaded(page);
  expect(bytes).toBeLessThan(250_000);
  await press(page, "Add a site");
  await field(dialog, "Address").fill("x.com/home");
  await field(dialog, "Other origins").fill("abs.twimg.com");
  await press(dialog, "Add");
  await dialog.waitFor({ state: "detached" });
  await expectSound(page);
  await press(page, "Import cookies");
  await dialog.getByRole("textbox").fill(errand.sample.cookieFile());
  await press(dialog, "Import");
  await press(page, "Use this site");
  const model = await field(page, "Model").inputValue();
  await press(page, "Use this model");
  await page.getByText("At 07:00, every day").waitFor();
  await expectSound(page);
  await press(page, "Save and run it now");

  await page.getByText("Three posts are new.").waitFor();
  expect(page.url()).toContain("/conversations/");
  await page.getByText(/^[\d,]+ tokens/).waitFor();
  expect(await page.locator("main").evaluate((main) => main.scrollTop)).toBe(0);
  const { definition } = await saved("Morning briefing");
  expect(`${definition.providerId}/${definition.modelId}`).toBe(model);
  expect(definition.cadence.kind.value).toBe("0 7 * * *");
  expect(definition.requestedScopes).toEqual(["browser.profile.read"]);
});

describe("a task", () => {
  test("has the composer's pickers, and shares no draft with it", async () => {
    page = await browser.open("/conversations/new");
    const labels = ["Model", "Reasoning", "Permissions", "Website", "Project"];
    async function options() {
      await field(page, "Model").waitFor();
      await page.getByText("Loading…").first().waitFor({ state: "detached" });
      await page.getByText("Follow the default: ").waitFor({ state: "attached" });
      return Promise.all(
        labels.map((label) => field(page, label).locator("option").allTextContents()),
      );
    }
    const composers = await options();
    await field(page, "Model").selectOption("builtin/digest");
    await field(page, "Permissions").selectOption("Auto");
    await page.getByRole("link", { name: "Tasks" }).click();
    await page.getByRole("link", { name: "New task" }).click();
    await field(page, "Instruction").waitFor();

    await page.getByText("Follow the default (Ask)").waitFor({ state: "attached" });
    expect(await options()).toEqual(
      composers.with(2, ["Follow the default (Ask)", ...composers[2]]),
    );
    expect(await field(page, "Model").inputValue()).toMatch(/^anthropic\//);
    expect(await field(page, "Permissions").inputValue()).toBe(String(PermissionMode.ASK));
    await expectSound(page);
  });

  test("is made, run, paused and cancelled on a phone, and hostile text stays text", async () => {
    const site = await errand.addSignedInSite(hostile);
    errand.model.script(say("All quiet."));
    const other = { name: "second", ...errand.sample.entry, public: true };
    const { site: second } = await errand.api.sites.addSite(other);
    page = await browser.open("/tasks/new", phone);
    await field(page, "Name").fill(hostile);
    await field(page, "Instruction").fill(hostile);
    await field(page, "Runs").selectOption("cron");
    await field(page, "Expression").fill(hostile);
    await press(page, "Save");
    await page.getByRole("alert").getByText("is not a cron expression").waitFor();
    await field(page, "Runs").selectOption("weekly");
    await field(page, "Fri").check();
    await field(page, "Time zone").fill("tokyo");
    await page.getByRole("option", { name: "Asia/Tokyo" }).click();
    await page.getByRole("status").getByText("Monday and Friday (Asia/Tokyo)").waitFor();
    await field(page, "Website").selectOption(site.id);
    await field(page, "Another site").selectOption(second.id);
    await field(page, "Website 2").selectOption("Remove this website");
    await field(page, "Permissions").selectOption("Auto");
    await page.getByText("In Auto this task").waitFor();
    await field(page, "Report on").selectOption("Everything, each time");
    await press(page, "Limits");
    await field(page, "Model calls a run").fill("7");
    await expectSound(page);
    await save();
    const task = await saved(hostile);
    expect(task.definition).toMatchObject({
      instruction: hostile,
      cadence: { kind: { value: "0 7 * * MON,FRI" }, timeZone: "Asia/Tokyo" },
      browserProfileId: site.id,
      requestedScopes: ["browser.profile.read"],
      permissionMode: PermissionMode.AUTO,
      budget: { maxSteps: 7 },
    });

    await errand.runTask(task);
    await press(page, "Run now");
    await page.getByText("All quiet.").waitFor();
    await page.goBack();
    await page.getByRole("img", { name: /^Cost, oldest first: \$[\d.]+, \$/ }).waitFor();
    await expectSound(page);
    await press(page, "Pause");
    await expect.poll(async () => (await saved(task.id)).state).toBe(TaskState.PAUSED);
    await press(page, "Resume");
    await tab("Definition");
    await page.getByText("Next:").waitFor();
    await expectSound(page);
    await press(page, "Cancel task");
    await press(page, "End it for good");
    await expect.poll(async () => (await saved(task.id)).state).toBe(TaskState.CANCELLED);
  });

  test("loses nobody's typing to another screen or a concurrent edit", async () => {
    const task = await errand.addTask();
    page = await browser.open(`/tasks/${task.id}/edit`);
    await field(page, "Name").fill("My name");
    await field(page, "Instruction").fill("My instruction");
    await field(page, "Runs").selectOption("interval");
    await page.getByRole("link", { name: "Sites" }).click();
    await page.getByRole("heading", { name: "Sites" }).waitFor();
    await page.goBack();
    await page.getByText("changes that you left unsaved").waitFor();
    await errand.api.tasks.updateTask({
      task: task.id,
      expectedRevision: 1,
      definition: { ...task.definition, name: "Their name", instruction: "Theirs", maxFailures: 9 },
    });
    const refresh = page.waitForResponse(/GetTask/);
    await page.evaluate("window.dispatchEvent(new Event('visibilitychange'))");
    await refresh;
    await press(page, "Save");

    const conflict = (label) => page.getByRole("group", { name: `Conflict in ${label}` });
    await conflict("Instruction").getByText("My instruction").waitFor();
    await conflict("Instruction").getByText("Theirs", { exact: true }).waitFor();
    expect(await page.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);
    await expectSound(page);
    await press(conflict("Instruction"), "Keep mine");
    await press(conflict("Name"), "Keep theirs");
    await save();
    expect((await saved(task.id)).definition).toMatchObject({
      name: "Their name",
      instruction: "My instruction",
      maxFailures: 9,
      cadence: { kind: { case: "every" } },
    });
    await tab("Revisions");
    const third = page.getByRole("region", { name: "Revision 3" });
    await third.waitFor();
    expect(await third.locator("ins").allTextContents()).toEqual(["My instruction", "Every 1h"]);
    await expectSound(page);

    for (const typed of ["Second thoughts", "Third thoughts"]) {
      await page.getByRole("link", { name: "Edit" }).click();
      expect(await field(page, "Name").inputValue()).toBe("Their name");
      await field(page, "Name").fill(typed);
      await page.getByRole("link", { name: "Discard" }).click();
    }
  });

  test("keeps and shows an unavailable model and a removed site", async () => {
    const { models, sites } = errand.api;
    await models.addProvider({ id: "gone", url: `${errand.model.url}/v1`, modelIds: ["m"] });
    const site = await errand.addSignedInSite();
    const task = await errand.addTask({ site, providerId: "gone", modelId: "m" });
    await models.removeProvider({ id: "gone" });
    await sites.removeSite({ site: site.id });

    page = await browser.open("/tasks");
    await page.getByText("Its site has been removed. gone/m is unavailable.").waitFor();
    await expectSound(page);
    await page.getByRole("link", { name: task.definition.name }).click();
    await page.getByRole("link", { name: "Edit" }).click();
    await page.getByText("This model is unavailable").waitFor();
    await page.getByText("This site has been removed").waitFor();
    await field(page, "Instruction").fill("Something else.");
    await press(page, "Save");
    await page.locator("select:focus[aria-invalid=true]").waitFor();
    await field(page, "Website").selectOption("No website");
    await save();
    const { definition } = await saved(task.id);
    expect(changedFields(task.definition, definition)).toEqual([
      "instruction",
      "browserProfileId",
      "requestedScopes",
    ]);
  });
});

describe("settings", () => {
  test("add, disable and remove a provider, and change the defaults", async () => {
    const { model: before } = await errand.api.models.getDefaults({});
    page = await browser.open("/settings");
    const dialog = page.getByRole("dialog");
    await press(page, "Add a provider");
    await field(dialog, "Provider").selectOption("other");
    await field(dialog, "Name").fill("own");
    await field(dialog, "Address").fill(`${errand.model.url}/v1`);
    await field(dialog, "Models").fill("big, small");
    await press(dialog, "Add");
    errand.model.script(say("No tools here."));
    await press(page.getByRole("group", { name: "own/big" }), "Test");
    await page.getByText("calls no tools").waitFor();
    await page.getByRole("group", { name: "own/small" }).getByRole("switch").press("Space");
    await expect
      .poll(() => reasonOf(errand.api.models.getModel({ model: "own/small" })))
      .toBe("MODEL_UNAVAILABLE");

    await field(page, "Model").selectOption("own/big");
    await page.getByLabel("Daily spending cap").fill("2.5");
    await field(page, "Permissions").selectOption("Accept edits");
    await press(page, "Save");
    await page.getByText("Saved.", { exact: true }).waitFor();
    expect(await errand.api.models.getDefaults({})).toMatchObject({
      model: { modelId: "big" },
      dailyCostCapUsd: 2.5,
    });
    expect((await errand.api.approvals.getDefaultMode({})).mode).toBe(PermissionMode.ACCEPT_EDITS);
    await expectSound(page);
    await press(page.getByRole("region", { name: "own" }), "Remove");
    await press(dialog, "Remove");
    await page.getByText("own/big (unavailable)").waitFor({ state: "attached" });
    expect(await field(page, "Model").inputValue()).toBe("own/big");
    await errand.api.models.setDefaults({ model: `${before.providerId}/${before.modelId}` });
  });

  test("lend a token a site, show its secret once, and revoke it", async () => {
    await errand.api.sites.addSite({ name: "lent", url: "https://lent.test/", public: true });
    page = await browser.open("/settings", phone);
    await tab("Tokens");
    const dialog = page.getByRole("dialog");
    await press(page, "Create a token");
    await field(dialog, "Name").fill(hostile);
    await dialog.getByRole("checkbox", { name: "lent", exact: true }).check();
    await expectSound(page);
    await press(dialog, "Create");
    const secret = await dialog.locator("code").textContent();
    await expectSound(page);
    const api = errand.apiFor(secret);
    expect(await reasonOf(api.tasks.listTasks({}))).toBe("not refused");
    expect((await api.sites.listSites({})).sites).toMatchObject([{ name: "lent" }]);
    await press(dialog, "Done");
    const card = page.getByRole("region", { name: hostile });
    await card.getByText("Reads only: lent").waitFor();
    await expectSound(page);
    expect(await page.content()).not.toContain(secret);
    await press(card, "Revoke");
    await press(dialog, "Revoke");
    await card.waitFor({ state: "detached" });
    expect(await reasonOf(api.tasks.listTasks({}))).toBe("UNAUTHENTICATED");
  });

  test("add a project, whose changes appear in the audit trail", async () => {
    page = await browser.open("/settings", phone);
    await tab("Projects");
    await press(page, "Add a project");
    await field(page, "Name").fill(hostile);
    await field(page, "Folder").fill("notes");
    await press(page, "Add");
    await press(page, "Make current");
    await page.getByText("Current", { exact: true }).waitFor();
    await expectSound(page);
    errand.model.script(call("write_file", { path: "a.md", text: hostile }));
    const task = await errand.addTask({
      requestedScopes: ["project.write"],
      permissionMode: PermissionMode.AUTO,
    });
    await errand.runTask(task);
    await tab("Audit");
    await page.getByRole("link", { name: 'write "a.md"' }).waitFor();
    await expectSound(page);
  });

  test("add, test and choose a channel, and send a refused delivery again", async () => {
    page = await browser.open("/settings", phone);
    await tab("Channels");
    const dialog = page.getByRole("dialog");
    await press(page, "Add a channel");
    await field(dialog, "Kind").selectOption("webhook");
    await field(dialog, "Name").fill(hostile);
    await field(dialog, "Address").fill(receiver.url);
    await press(dialog, "Add");
    expect(await dialog.locator("code").textContent()).toMatch(/^whsec_/);
    await press(dialog, "Done");
    await press(page, "Send a test");
    await page.getByText("The test was accepted.").waitFor();

    receiver.status = 410;
    errand.model.script(say("Worth sending."));
    const task = await errand.addTask();
    await page.goto(`${errand.info.url}/tasks/${task.id}/edit`);
    await page.getByLabel("Send to every channel").uncheck();
    await save();
    const [channel] = (await errand.api.channels.listChannels({})).channels;
    expect((await saved(task.id)).definition.channels.ids).toEqual([channel.id]);
    await errand.runTask(task);
    await page.goto(`${errand.info.url}/settings?tab=channels`);
    await press(page, "Deliveries");
    await page.getByRole("button", { name: "Send again" }).waitFor();
    await expectSound(page);
    Object.assign(receiver, { status: 200, bodies: [] });
    await press(page, "Send again");
    await expect.poll(() => receiver.bodies.join()).toContain("Worth sending.");
    await press(page, "Remove");
    await press(dialog, "Remove");
    await page.getByText("No channels").waitFor();
  });
});

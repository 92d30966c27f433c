import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { expectSound, startOwnersBrowser } from "#test/console";
import { startErrand } from "#test/errand";

let errand;
let browser;
let page;
let task;
beforeAll(async () => {
  errand = await startErrand();
  browser = await startOwnersBrowser(errand);
  task = await errand.addTask({ name: "Morning", site: await errand.addSignedInSite("x") });
  await errand.api.projects.addProject({ name: "notes" });
  page = await browser.open(undefined, { viewport: { width: 320, height: 640 } });
  await page.getByRole("navigation").waitFor();
});
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));
afterAll(async () => {
  await browser?.close();
  await errand.close();
});

const button = (name) => page.getByRole("button", { name, exact: true }).last();
const focusIsOn = (locator) => locator.and(page.locator(":focus")).waitFor({ timeout: 20_000 });
const inDialog = () => page.getByRole("dialog").locator("*");

async function open(path, name) {
  if (page.url() !== errand.info.url + path) await page.goto(errand.info.url + path);
  await button(name).press("Enter");
  await focusIsOn(inDialog());
}

/** Runs in the page. Notes the control that has the focus, and says whether Tab has come round to it. */
function noteFocus() {
  const control = document.activeElement;
  const isAgain = "reached" in control.dataset;
  control.dataset.reached = "";
  return { isAgain, isInside: control.closest("[role=dialog]") !== null };
}

/** Presses Tab until it comes round, and gives the controls that it passed over. */
async function walk() {
  for (;;) {
    const { isAgain, isInside } = await page.evaluate(noteFocus);
    expect(isInside).toBe(true);
    if (isAgain) break;
    await page.keyboard.press("Tab");
  }
  return page
    .getByRole("dialog")
    .locator(":is(a, button, input, select, textarea):visible:not(:disabled, [data-reached])")
    .evaluateAll((controls) => controls.map((one) => one.outerHTML));
}

test.each([
  ["Add a site", () => "/sites"],
  ["Import cookies", () => "/sites"],
  ["Preview items", () => "/sites"],
  ["Edit", () => "/sites"],
  ["Revoke", () => "/sites"],
  ["Add a provider", () => "/settings"],
  ["Add a project", () => "/settings?tab=projects"],
  ["Add a channel", () => "/settings?tab=channels"],
  ["Create a token", () => "/settings?tab=tokens"],
  ["Cancel task", () => `/tasks/${task.id}`],
])("%s keeps Tab inside its dialog, and Escape gives the focus back", async (name, path) => {
  await open(path(), name);
  expect.soft(await walk()).toEqual([]);
  await page.keyboard.press("Escape");
  await focusIsOn(button(name));
});

test("a secret's dialog gives the focus to the button that began it all", async () => {
  await open("/settings?tab=tokens", "Create a token");
  await page.keyboard.type("script");
  await page.keyboard.press("Enter");
  await focusIsOn(button("Copy"));
  await expectSound(page);
  await button("Done").press("Enter");
  await focusIsOn(button("Create a token"));
});

test("a refusal at the foot of a long dialog comes into sight, and Tab stays inside", async () => {
  await open("/settings?tab=tokens", "Create a token");
  await page.route("**/CreateToken", (route) => route.abort());
  const refusal = page.getByRole("dialog").getByText("Errand did not answer");
  await page.keyboard.type("unheard");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await refusal.boundingBox()).y).toBeLessThan(600);

  const held = new Promise((resolve) => page.route("**/CreateToken", resolve));
  await button("Create").press("Enter");
  await page.locator("body:not(:focus-within)").waitFor();
  await (await held).abort();
  await focusIsOn(button("Create"));
});

test("a removal leaves the focus on the screen, though its button has gone", async () => {
  await open("/settings?tab=projects", "Remove");
  await button("Remove").press("Enter");
  await focusIsOn(page.getByRole("main"));
});

import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { expectSound, startOwnersBrowser } from "#test/console";
import { startErrand } from "#test/errand";
import { call, say } from "#test/mock-model";

let errand;
let browser;
let page;
let task;
let briefing;
let waiting;

const points = Array.from({ length: 12 }, (_, n) => `- [Post ${n}](https://x.com/a/status/${n})`);
const news = `${points.join("\n")}\n\nWorth following: https://x.com/Ada_Quill`;

beforeAll(async () => {
  errand = await startErrand();
  browser = await startOwnersBrowser(errand);
  const site = await errand.addSignedInSite("x");
  await errand.api.projects.addProject({ name: "notes" });
  task = await errand.addTask({ name: "Morning", site });
  errand.model.script({ error: { message: "Refused." }, status: 400 });
  await errand.runTask(task);
  errand.model.script(call("read_site", {}), say(news));
  briefing = (await errand.runTask(task)).run;
  await errand.api.inbox.markNoticesRead({ ids: [briefing.id] });
  errand.model.script(call("follow_account", { handle: "dee_north" }));
  const selection = { site: site.id };
  waiting = await errand.api.conversations.sendMessage({ text: "Look around", selection });
  await errand.approvalOf(waiting.runId);
});
afterEach(async () => {
  await page?.context().close();
  expect(browser.faults.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser?.close();
  await errand.close();
});

/** Runs in the page. Notes the control that has the focus, and says what is wrong with it, if anything. */
function inspectFocus() {
  const control = document.activeElement;
  if (control === document.body) return { isPastEnd: true };
  control.dataset.reached = "";
  const name = (
    control.ariaLabel ||
    control.labels?.[0]?.textContent ||
    control.textContent
  ).trim();
  // A radio button or a switch is drawn by its neighbour, and the message box by its form.
  const drawn = [
    control,
    control.nextElementSibling,
    control.closest("form:has(> * > * textarea)"),
  ];
  const hasRing = drawn.some((one) => one && getComputedStyle(one).outlineStyle !== "none");
  const isField = control.matches(".mantine-Input-input");
  const shown = control.matches("[type=radio], [role=switch]") ? control.parentElement : control;
  const { left, right, top, bottom } = shown.getClientRects()[0];
  const isOnShow = [top + 4, (top + bottom) / 2].some((y) =>
    shown.parentElement.contains(document.elementFromPoint((left + right) / 2, y)),
  );
  const faults = [!hasRing && !isField && "shows no focus", !isOnShow && "is out of sight"];
  return { name, faults: faults.filter(Boolean).map((fault) => `"${name}" ${fault}`) };
}

/** Runs in the page. Arrow keys, and not Tab, move among tabs and radio buttons. */
function findUnreached() {
  return [...document.querySelectorAll("a[href], button, input, select, textarea, summary")]
    .filter((one) => one.checkVisibility({ visibilityProperty: true }) && !one.disabled)
    .filter((one) => !one.matches("[data-reached], [role=tab], [type=radio]"))
    .map((one) => `${one.outerHTML.slice(0, 200)} is never reached`);
}

/** Presses Tab from the top of the page to its end. */
async function walk() {
  await page.getByRole("link", { name: "Skip to content" }).focus();
  const found = [];
  for (let presses = 0; presses < 200; presses++) {
    const { isPastEnd, name, faults } = await page.evaluate(inspectFocus);
    if (isPastEnd || (presses > 0 && name === "Skip to content"))
      return [...found, ...(await page.evaluate(findUnreached))];
    found.push(...faults);
    await page.keyboard.press("Tab");
  }
  return ["Tab never leaves the page"];
}

async function tabTo(name) {
  for (let presses = 0; presses < 100; presses++) {
    await page.keyboard.press("Tab");
    if ((await page.evaluate(inspectFocus)).name === name) return;
  }
  throw new Error(`Tab never reached "${name}".`);
}

test.each([1100, 320])(
  "at %i px, Tab reaches every control of every screen, in sight and marked",
  { timeout: 400_000 },
  async (width) => {
    const screens = {
      "/": "main article img",
      "/?search=post": "main search ~ article",
      "/conversations": "main li a",
      "/conversations/new": "select:enabled",
      [`/conversations/${briefing.id}`]: "main summary",
      [`/conversations/${waiting.conversationId}`]: "main article img",
      "/tasks": "main h2 a",
      "/tasks/new": "select:enabled",
      [`/tasks/${task.id}`]: "main li a",
      [`/tasks/${task.id}/edit`]: "select:enabled",
      "/sites": "main section p a",
      "/settings": "select:enabled",
      "/settings?tab=projects": "main section",
      "/settings?tab=channels": "text=No channels",
      "/settings?tab=tokens": "main section",
      "/settings?tab=audit": "main [role=tabpanel] svg, main article",
    };
    page = await browser.open(undefined, { viewport: { width, height: 640 } });
    await page.getByRole("navigation").waitFor();
    for (const [path, content] of Object.entries(screens)) {
      await page.goto(errand.info.url + path);
      await page.locator(content).first().waitFor();
      if (width === 320) await expectSound(page);
      await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
      expect.soft(await walk(), path).toEqual([]);
    }
  },
);

test("by keyboard alone, an approval is denied in the inbox and a briefing is answered", async () => {
  errand.model.script(say("Heard."));
  page = await browser.open();
  await page.locator("main article img").waitFor();
  await tabTo("Deny");
  await page.keyboard.press("Enter");
  await page.locator("section:focus", { hasText: "You did not allow" }).waitFor();
  await errand.endOf(waiting.runId);

  await tabTo("Reply");
  await page.keyboard.press("Enter");
  await page.locator("main summary").last().waitFor();
  await tabTo("Read the site");
  await page.keyboard.press("Enter");
  await page.locator("details[open] pre").waitFor();
  await tabTo("Message");
  await page.keyboard.type("Thanks");
  await page.keyboard.press("Enter");
  await page.getByText("Heard.").waitFor();
  expect((await page.evaluate(inspectFocus)).name).toBe("Message");
});

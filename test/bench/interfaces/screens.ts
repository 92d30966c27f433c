import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bytesLoaded } from "#test/console";
import { requireCases } from "./sample.ts";

const at = (path) => () => path;
const card = "main section[aria-label]";
const form = "main form select:enabled";

/** Each screen's address, and what is in the page once it is usable. The first word is its route. */
const screens = {
  "/": [at("/"), "main article ol"],
  "/conversations": [at("/conversations"), "main li a"],
  "/conversations/new": [at("/conversations/new"), "main select:enabled"],
  "/conversations/:id": [({ has }) => `/conversations/${has.briefing.id}`, "main article ol"],
  "/conversations/:id long": [
    ({ has }) => `/conversations/${has.talk.conversationId}`,
    "main article",
  ],
  "/conversations/:id approval": [
    async ({ spare }) => `/conversations/${(await spare.approval()).conversationId}`,
    "main section[aria-label=Approval] button",
  ],
  "/tasks": [at("/tasks"), card],
  "/tasks/new": [at("/tasks/new"), form],
  "/tasks/:id": [({ has }) => `/tasks/${has.task.id}`, `main a[href^="/conversations/"]`],
  "/tasks/:id/edit": [({ has }) => `/tasks/${has.task.id}/edit`, form],
  "/sites": [at("/sites"), card],
  "/settings": [at("/settings"), "main select:enabled"],
  "/settings projects": [at("/settings?tab=projects"), card],
  "/settings channels": [at("/settings?tab=channels"), card],
  "/settings tokens": [at("/settings?tab=tokens"), card],
  "/settings audit": [at("/settings?tab=audit"), "main article"],
  "/sign-in/:id": [
    async ({ spare }) => `/sign-in/${await spare.signIn()}`,
    "div:has(> canvas):not(:has(.mantine-Loader-root))",
  ],
};

/** Loads a page, and gives the time by its own clock until `selector` is in it, and the requests by then. */
async function load(page, url, selector) {
  await page.goto(url, { waitUntil: "commit" });
  const shown = await page.waitForFunction(
    (wanted) => document.querySelector(wanted) && performance.now(),
    selector,
  );
  const ms = await shown.jsonValue();
  const requests = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((entry) => entry.toJSON()),
  );
  const needed = requests.filter(({ responseEnd }) => responseEnd <= ms);
  const calls = needed.filter(({ initiatorType }) => initiatorType === "fetch").length;
  return { ms, files: needed.length - calls, calls };
}

/** A case's first round is a new browser's first load. Later rounds find the assets cached. */
function planOf([makePath, selector]) {
  const opened = new WeakMap();
  return async (home) => {
    const url = home.errand.info.url + (await makePath(home));
    if (!opened.has(home)) opened.set(home, await firstLoad(home, url, selector));
    const { page, kilobytes } = opened.get(home);
    home.spare.later(() => page.goto("about:blank"));
    return async () => ({ ...(await load(page, url, selector)), "first load, kB": kilobytes });
  };
}

async function firstLoad(home, url, selector) {
  const page = await home.visit(url);
  await page.locator(selector).first().waitFor();
  return { page, kilobytes: Math.round((await bytesLoaded(page)) / 1000) };
}

export function screenCases() {
  const shell = join(import.meta.dirname, "../../../services/gateway/console/shell");
  const source = ["screens.ts", "app.tsx"].map((file) => readFileSync(join(shell, file), "utf8"));
  const routes = source.join("").match(/(?<=path(: |=)")[^"]+/g);
  requireCases(routes.filter((route) => !screens[route]));
  return Object.fromEntries(Object.entries(screens).map(([name, one]) => [name, planOf(one)]));
}

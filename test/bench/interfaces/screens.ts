import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile } from "../measure.ts";
import { requireCases } from "./sample.ts";
import { openClock } from "./screen-clock.ts";

/** How long the owner looks at a screen that has just loaded, and at each one after it, before a click. */
const firstLookMs = 1000;
const lookMs = 50;

const at = (path) => () => path;
const card = "main section[aria-label]";
const form = "main form select:enabled";

/**
 * Each screen's address, what is in the page once it shows its content, and the calls which that
 * content comes from. The first word of a name is its route.
 */
const screens = {
  "/": [at("/"), "main search ~ article ol", "ListNotices"],
  "/conversations": [at("/conversations"), "main li[data-place] a", "ListConversations"],
  "/conversations/new": [at("/conversations/new"), form, "ListModels"],
  "/conversations/:id": [
    ({ has }) => `/conversations/${has.briefing.id}`,
    "main:has(textarea) article:has(details) ol",
    "ListRuns",
  ],
  "/conversations/:id long": [
    ({ has }) => `/conversations/${has.talk.conversationId}`,
    "main article:nth-of-type(10)",
    "ListRuns",
  ],
  "/conversations/:id approval": [
    async ({ spare }) => `/conversations/${(await spare.approval()).conversationId}`,
    "main section[aria-label=Approval] button",
    "ListApprovals",
  ],
  "/tasks": [at("/tasks"), `${card} h2 a`, "ListTasks"],
  "/tasks/new": [at("/tasks/new"), form, "GetDefaults"],
  "/tasks/:id": [
    ({ has }) => `/tasks/${has.task.id}`,
    "main [aria-label='Due times'] a",
    "GetTask",
    "ListOccurrences",
  ],
  "/tasks/:id/edit": [({ has }) => `/tasks/${has.task.id}/edit`, form, "GetTask"],
  "/sites": [at("/sites"), `${card} p a`, "ListSites"],
  "/settings": [at("/settings"), form, "ListModels", "GetDefaults"],
  "/settings projects": [at("/settings?tab=projects"), "[aria-label=notes]", "ListProjects"],
  "/settings channels": [at("/settings?tab=channels"), "[aria-label=hook]", "ListChannels"],
  "/settings tokens": [at("/settings?tab=tokens"), card, "ListTokens"],
  "/settings audit": [at("/settings?tab=audit"), "main article", "ListAudit"],
  "/sign-in/:id": [
    async ({ spare }) => `/sign-in/${await spare.liveSignIn()}`,
    "div:has(> canvas):not(:has(.mantine-Loader-root))",
  ],
};

const nav = (path) => `nav a[href="${path}"]`;
const tab = (name) => `[role=tab][id$=-${name}]`;

/** A walk from the inbox: what to click, and the screen that it opens. Each is opened for the first time. */
const tour = [
  ["main article:has(ol) a[href^='/conversations/']", "/conversations/:id"],
  [nav("/conversations"), "/conversations"],
  ["main a[href='/conversations/new']", "/conversations/new"],
  [nav("/tasks"), "/tasks"],
  [`${card} h2 a`, "/tasks/:id"],
  ["main a[href$='/edit']", "/tasks/:id/edit"],
  [nav("/tasks"), "/tasks", "again"],
  ["main a[href='/tasks/new']", "/tasks/new"],
  [nav("/sites"), "/sites"],
  [nav("/settings"), "/settings"],
  ...["projects", "channels", "tokens", "audit"].map((name) => [tab(name), `/settings ${name}`]),
  [nav("/"), "/", "again"],
];

function contentOf(name) {
  const [, selector, ...calls] = screens[name];
  return { selector, calls };
}

function toRow(samples) {
  const figure = (name, share) =>
    Math.round(
      percentile(
        samples.map((one) => one[name]),
        share,
      ),
    );
  return {
    "p50 ms": figure("ms", 0.5),
    "p95 ms": figure("ms", 0.95),
    "max ms": figure("ms", 1),
    calls: figure("calls", 0.5),
    files: figure("files", 0.5),
  };
}

/** Each screen begins in a new browser. Its first load has nothing cached, and is shown apart. */
async function timeLoads(home, rounds) {
  const rows = {};
  for (const [name, [makePath]] of Object.entries(screens)) {
    const url = home.errand.info.url + (await makePath(home));
    const page = await home.visit("about:blank");
    const clock = await openClock(page);
    const first = await clock.load(url, contentOf(name));
    const samples = [];
    while (samples.length < rounds) samples.push(await clock.load(url, contentOf(name)));
    const uncached = { "uncached ms": Math.round(first.ms), "uncached kB": Math.round(first.kB) };
    rows[name] = { ...toRow(samples), ...uncached };
    await page.goto("about:blank");
    await home.tidy();
  }
  return rows;
}

/** Each round loads the inbox afresh, so that no screen finds its code run or its data read. */
async function timeMoves(home, rounds) {
  const clock = await openClock(await home.visit("about:blank"));
  const samples = tour.map(() => []);
  // The round before the first fills the browser's cache.
  for (let round = 0; round <= rounds; round++) {
    await clock.load(home.errand.info.url, contentOf("/"));
    await sleep(firstLookMs);
    for (const [index, [link, name]] of tour.entries()) {
      const figures = await clock.move(link, contentOf(name));
      if (round > 0) samples[index].push(figures);
      await sleep(lookMs);
    }
  }
  return Object.fromEntries(
    tour.map(([, ...name], index) => [`to ${name.join(" ")}`, toRow(samples[index])]),
  );
}

/** By the word that `--only` picks each with. */
export const screenTimings = {
  "console-loads": { title: "a whole load", time: timeLoads },
  "console-moves": { title: "moving between screens", time: timeMoves },
};

export async function printScreenTiming(home, { title, time }, rounds) {
  const shell = join(import.meta.dirname, "../../../services/gateway/console/shell");
  const source = ["screens.ts", "app.tsx"].map((file) => readFileSync(join(shell, file), "utf8"));
  const routes = source.join("").match(/(?<=path(: |=)")[^"]+/g);
  requireCases(routes.filter((route) => !screens[route]));

  const rows = await time(home, rounds);
  console.log(`\n### console: ${title}, until the content is drawn, over ${rounds} rounds`);
  console.table(rows);
  const [[name, slowest]] = Object.entries(rows).sort(([, a], [, b]) => b["p95 ms"] - a["p95 ms"]);
  console.log(`The slowest at p95: ${name}, ${slowest["p95 ms"]} ms.`);
}

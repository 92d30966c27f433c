import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { failureOf } from "#api/refusal";
import { TaskState } from "#proto/errand/task/v1/task";
import { blamedTask } from "#tasks/apply-call";
import { MiB } from "#test/bad-input";
import { randomName, reasonOf, runCli, startErrand } from "#test/errand";

let errand;
let feed;
beforeAll(async () => {
  errand = await startErrand();
  const { sites } = errand.api;
  feed = (await sites.addSite({ name: "feed", ...errand.sample.entry, public: true })).site;
  await sites.addSite({ name: "unready", ...errand.sample.entry });
});
afterAll(() => errand.close());

const applyFile = (input) =>
  runCli(["task", "apply", "-", "--json"], { env: { ERRAND_HOME: errand.home.root }, input });
const applyCall = (requests, api = errand.api) =>
  api.tasks.applyTasks(Readable.from(requests.map((one) => ({ count: requests.length, ...one }))));
const refusalOf = (promise) =>
  promise.then(
    () => "not refused",
    (error) => [failureOf(error).reason, blamedTask(error)?.index],
  );
const list = (length, item) => Array.from({ length }, (_, n) => item(n));
const fresh = (fields) => ({ definition: { name: randomName(), instruction: "Go.", ...fields } });
const edit = ({ id, revision, definition }, fields) => ({
  existing: { id, revision },
  definition: { ...definition, $typeName: undefined, ...fields },
});
const stored = () =>
  errand.sql(`select (select md5(string_agg(task::text, '' order by id)) from errand_scheduler.task),
    (select count(*) from errand_scheduler.revision)`);

test("a fault in any task, past the first batch too, names it and changes nothing", async () => {
  const kept = await errand.addTask();
  const cancelled = await errand.addTask();
  await errand.api.tasks.cancelTask({ task: cancelled.id });
  const [moved, rival] = [await errand.addTask(), await errand.addTask()];
  const good = [
    { ...edit(kept, { instruction: "New." }), paused: true },
    ...list(110, () => fresh()),
  ];
  const pin = (site) => ({ browserProfileId: site, requestedScopes: ["browser.profile.read"] });
  const before = await stored();
  for (const [reason, request] of [
    ["INVALID_REQUEST", fresh({ budget: { maxSteps: 5000 } })],
    ["INVALID_REQUEST", fresh({ name: "a\0b" })],
    ["INVALID_REQUEST", good[1]],
    ["INVALID_REQUEST", edit(kept, { name: "again" })],
    ["CREDENTIAL_IN_INSTRUCTION", fresh({ instruction: "Sign in with password: hunter2!x9" })],
    ["CRON_INVALID", fresh({ cadence: { kind: { case: "cron", value: "no" }, timeZone: "UTC" } })],
    ["OUTPUT_SCHEMA_INVALID", fresh({ outputSchema: '{"typo": 1}' })],
    ["PROFILE_SCOPE_MISSING", fresh({ browserProfileId: "feed" })],
    ["PROFILE_NOT_READY", fresh(pin("unready"))],
    ["PROFILE_NOT_READY", edit(moved, pin("unready"))],
    ["PROJECT_NOT_FOUND", fresh({ workspacePath: "none" })],
    ["MODEL_UNAVAILABLE", edit(moved, { providerId: "no", modelId: "such" })],
    ["NAME_TAKEN", fresh({ name: rival.definition.name })],
    ["NAME_TAKEN", edit(moved, { name: rival.definition.name })],
    ["REVISION_STALE", edit({ ...moved, revision: 2 })],
    ["TASK_CANCELLED", edit(cancelled)],
  ])
    expect(await refusalOf(applyCall([...good, request]))).toEqual([reason, good.length]);
  expect(await stored()).toEqual(before);
});

test("a write that fails after others were made takes them back", async () => {
  await errand.sql("alter table errand_scheduler.task add check (name <> 'unwritable')");
  const requests = [
    edit(await errand.addTask(), { instruction: "New." }),
    ...list(110, () => fresh()),
  ];
  const before = await stored();
  expect(await reasonOf(applyCall([...requests, fresh({ name: "unwritable" })]))).toBe("INTERNAL");
  expect(await stored()).toEqual(before);
});

test("a call that ends early, runs over or is a dry run saves nothing", async () => {
  const before = await stored();
  expect(await reasonOf(applyCall(list(2, () => ({ ...fresh(), count: 3 }))))).toBe(
    "INVALID_REQUEST",
  );
  expect(await reasonOf(applyCall(list(2, () => ({ ...fresh(), count: 1 }))))).toBe(
    "INVALID_REQUEST",
  );
  expect(await reasonOf(applyCall([]))).toBe("INVALID_REQUEST");
  expect((await applyCall([fresh(), { ...fresh(), dryRun: true }])).tasks).toHaveLength(2);
  expect(await stored()).toEqual(before);
});

test("of two calls that race, one is saved whole and the other not at all", async () => {
  const tasks = await Promise.all(list(5, () => errand.addTask()));
  const reasons = await Promise.all(
    [tasks, tasks.toReversed()].map((order, n) =>
      reasonOf(applyCall(order.map((task) => edit(task, { instruction: `From ${n}.` })))),
    ),
  );
  expect(reasons.toSorted()).toEqual(["REVISION_STALE", "not refused"]);
  const names = tasks.map(({ definition }) => definition.name);
  const winner = { definition: { instruction: `From ${reasons.indexOf("not refused")}.` } };
  expect((await errand.api.tasks.listTasks({ names })).tasks).toMatchObject(list(5, () => winner));
});

test("a delegate can do no more in one call than in several", async () => {
  const delegate = await errand.apiAs({ actor: "delegate" });
  const pinned = await errand.addTask({ site: feed });
  for (const request of [
    fresh({ browserProfileId: "no-such-site" }),
    { ...fresh(), skipDefaults: { mode: true } },
    { ...edit(pinned), paused: true },
  ])
    expect(await refusalOf(applyCall([fresh(), request], delegate))).toEqual(["OWNER_REQUIRED", 1]);
  const [{ task }] = (await applyCall([fresh()], delegate)).tasks;
  expect(
    await errand.sql(
      "select instruction_author from errand_scheduler.revision where task_id = $1",
      [task.id],
    ),
  ).toEqual([{ instruction_author: "delegate" }]);
});

test("one call creates, retimes, pauses and resumes, but not into a project that is gone", async () => {
  const { tasks, projects } = errand.api;
  await projects.addProject({ name: "gone" });
  const homeless = await errand.addTask({ workspacePath: "gone" });
  await projects.removeProject({ project: "gone" });
  expect(await refusalOf(applyCall([{ ...edit(homeless), paused: false }]))).toEqual([
    "PROJECT_NOT_FOUND",
    0,
  ]);

  const cadence = { kind: { case: "cron", value: "0 7 29 2 *" }, timeZone: "UTC" };
  const [resumed, paused, same] = await Promise.all(list(3, () => errand.addTask()));
  await tasks.pauseTask({ task: resumed.id });
  const applied = await applyCall([
    {
      ...fresh({ cadence, browserProfileId: "feed", requestedScopes: ["browser.profile.read"] }),
      paused: true,
    },
    { ...edit(resumed, { cadence }), paused: false },
    { ...edit(paused, { cadence }), paused: true },
    edit(same),
  ]);
  const { PAUSED, ACTIVE } = TaskState;
  expect(applied.tasks).toMatchObject([
    { created: true, task: { state: PAUSED, definition: { browserProfileId: feed.id } } },
    { changes: ["cadence", "resumed"], task: { state: ACTIVE, revision: 2 } },
    { changes: ["cadence", "paused"], task: { state: PAUSED, revision: 2 } },
    { created: false, changes: [], task: { revision: 1 } },
  ]);
  expect(applied.tasks.map(({ task }) => Boolean(task.nextDueAt))).toEqual([
    false,
    true,
    false,
    false,
  ]);
  for (const { task } of applied.tasks)
    expect((await tasks.getTask({ task: task.id })).task).toEqual(task);
});

test.each([
  [
    "5,000 tasks",
    list(5000, (n) => `- {name: many-${n}, instruction: Brief me., site: feed, daily: 7am}\n`),
  ],
  [
    "16 MiB with its aliases",
    list(
      250,
      (n) => `- name: long-${n}\n  instruction: ${n ? "*text" : `&text ${"go ".repeat(21_800)}`}\n`,
    ),
  ],
  [
    "4 MiB",
    list(64, (n) => `- name: full-${n}\n  instruction: `.padEnd(MiB / 16 - 1, "go ").concat("\n")),
  ],
])(
  "a file of %s is saved whole, or refused whole",
  async (_, tasks) => {
    const before = await stored();
    // The refusal comes while the rest is still on its way.
    const faulty = ["- {name: bad, instruction: Go., maxSteps: 0}\n", ...tasks.slice(0, -1)];
    expect((await applyFile(faulty.join(""))).stderr).toMatch(
      /line 1: task "bad": .* Nothing was saved/,
    );
    expect(await stored()).toEqual(before);
    for (const change of ["created", "unchanged"]) {
      const { json, stderr } = await applyFile(tasks.join(""));
      expect(stderr).toBe("");
      expect(json.tasks.map((task) => task.change)).toEqual(tasks.map(() => change));
    }
  },
  300_000,
);

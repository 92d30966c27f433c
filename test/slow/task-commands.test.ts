import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { TaskState } from "#proto/errand/task/v1/task";
import { reasonOf, runCli, startErrand } from "#test/errand";
import { call, say } from "#test/mock-model";

let errand;
beforeAll(async () => {
  errand = await startErrand();
  errand.setPrincipal({ timeZone: "Asia/Tokyo" });
  await errand.addSignedInSite("feed");
  await errand.api.projects.addProject({ name: "notes", current: true });
});
afterAll(() => errand.close());

const task = (words, ...more) => errand.cli("task", ...words.split(" "), ...more);
const add = (words) => task(`add ${words}`, "--instruction", "Brief me.");
const apply = (input, ...flags) =>
  runCli(["task", "apply", "-", "--json", ...flags], {
    env: { ERRAND_HOME: errand.home.root },
    input,
  });
const saved = async (name) => (await errand.api.tasks.getTask({ task: name })).task;

test("preview needs no stack when it is given a zone", async () => {
  const cadence = ["--cron", "30 2 * * *", "--tz", "America/New_York"];
  const { json } = await runCli(
    ["task", "preview", ...cadence, "--from", "2027-03-13T07:30:00Z", "--count", "2", "--json"],
    { env: { ERRAND_HOME: errand.home.path("none") } },
  );
  expect(json).toEqual({ times: ["2027-03-14T07:00:00Z", "2027-03-15T06:30:00Z"] });
});

test("preview warns of a day that some months lack", async () => {
  const { stdout } = await errand.cli("task", "preview", "--monthly", "31 09:00");
  expect(stdout).toContain("A month with no day 31 skips that run.");
});

test("a task takes several sites, by flag, file or name, and an older client's edit keeps them", async () => {
  const { api } = errand;
  const addSite = async (name, more) =>
    (await api.sites.addSite({ name, ...errand.sample.entry, ...more })).site;
  const [news, shop] = [
    await addSite("news", { public: true }),
    await addSite("shop", { public: true }),
  ];
  await addSite("unready");
  const sitesOf = async () => (await task("export several --json")).json.tasks[0];

  expect((await add("several --site feed --site unready --json")).json.error.reason).toBe(
    "PROFILE_NOT_READY",
  );
  expect((await add("several --site news --site feed --site news")).stdout).toMatch(
    /Sites\W+news, feed\n/,
  );
  expect((await apply((await task("export several")).stdout)).stdout).toContain("unchanged");
  const { tasks } = await api.tasks.listTasks({ browserProfileId: "feed" });
  expect(tasks.map(({ definition }) => definition.name)).toEqual(["several"]);

  const older = { ...tasks[0].definition, browserProfileIds: [], instruction: "Less." };
  await api.tasks.updateTask({ task: "several", expectedRevision: 1, definition: older });
  expect(await sitesOf()).toMatchObject({ instruction: "Less.", sites: ["news", "feed"] });
  await task("edit several --site news");
  expect(await sitesOf()).toMatchObject({ site: "news" });
  await task("cancel several");

  const definition = {
    name: "named",
    instruction: "Brief me.",
    browserProfileIds: ["shop", "news"],
    workspacePath: "notes",
    requestedScopes: ["browser.profile.read"],
  };
  const create = () => api.tasks.createTask({ definition, idempotencyKey: "named" });
  expect((await create()).task.definition).toMatchObject({
    browserProfileId: shop.id,
    browserProfileIds: [shop.id, news.id],
    workspacePath: (await api.projects.getProject({})).project.workspacePath,
  });
  await api.sites.removeSite({ site: "shop" });
  expect((await create()).replayed).toBe(true);
  await api.tasks.cancelTask({ task: "named" });
});

test("add spells out scopes, says which model it got, and warns of Auto", async () => {
  const { stdout } = await add(
    "full --site feed --project notes --daily 7am --mode auto --model builtin/digest --max-cost 0.5 --report changed --items 250 --scope web.read",
  );
  expect(stdout).toMatch(/Items\W+250/);
  expect(stdout).toContain("At 07:00, every day (Asia/Tokyo)");
  expect(stdout).toContain("browser.profile.read, project.read, project.write, web.read");
  expect(stdout).toContain("builtin/digest is not a language model");
  expect(stdout).toContain("In Auto this task");

  const { json } = await add("plain --json");
  expect(json.definition).toMatchObject({
    providerId: "anthropic",
    permissionMode: "ask",
    requestedScopes: [],
  });
  expect(json.definition.workspacePath).toMatch(/notes$/);
  const { json: listed } = await task("list --site feed --json");
  expect(listed.tasks).toMatchObject([{ definition: { name: "full" } }]);
});

test("edit changes only what it is given, and fills nothing in", async () => {
  const { definition } = await saved("full");
  await task("edit full --thinking high");
  expect((await saved("full")).definition).toEqual({ ...definition, thinkingLevel: 5 });
  expect((await task("edit full --thinking low --revision 1")).stderr).toContain("REVISION_STALE");

  await add("follower --model default --mode default --no-project --every 90m");
  await task("edit follower --manual");
  const { json } = await task("show follower --json");
  expect(json).toMatchObject({
    cadence: "Manual",
    effectiveModel: { providerId: "anthropic", own: false },
    effectiveMode: { mode: "ask", own: false },
    revisions: [{ number: 2 }, { number: 1 }],
  });
  expect(json.definition).not.toHaveProperty("workspacePath");
});

test("an export applies back unchanged, and makes the same tasks anew", async () => {
  const names = ["full", "plain", "follower"];
  const definitions = () => Promise.all(names.map(async (name) => (await saved(name)).definition));
  const before = await definitions();
  await errand.api.tasks.pauseTask({ task: "full" });
  const { stdout: file } = await task("export");
  expect(file).toContain("site: feed");
  expect(file).toContain("project: notes");
  expect((await apply(file)).json.tasks).toMatchObject(names.map(() => ({ change: "unchanged" })));

  for (const name of names) await errand.api.tasks.cancelTask({ task: name });
  expect((await apply(file)).json.tasks).toMatchObject(names.map(() => ({ change: "created" })));
  expect(await definitions()).toEqual(before);
  expect((await saved("full")).state).toBe(TaskState.PAUSED);

  await apply(file.replace(/ *paused: true\n/, ""));
  expect((await saved("full")).state).toBe(TaskState.PAUSED);
  await apply(file.replace("paused: true", "paused: false"));
  expect(await saved("full")).toMatchObject({ state: TaskState.ACTIVE, revision: 1 });
});

test("apply is repeatable, and saves nothing from a file with a fault", async () => {
  const good = "- name: first\n  instruction: Brief me.\n  weekly: mon 07:00\n";
  for (const [line, reason] of [
    ["cron: 0 7 31 2 *", "CADENCE_NEVER_FIRES"],
    ["every: 30", "INVALID_REQUEST"],
    ["maxSteps: 0", "INVALID_REQUEST"],
  ]) {
    const { code, json } = await apply(
      `${good}- name: second\n  instruction: Brief me.\n  ${line}\n`,
    );
    expect([code, json.error]).toEqual([1, { reason, message: expect.stringContaining("line 6") }]);
  }
  await apply(good, "--dry-run");
  expect(await reasonOf(saved("first"))).toBe("TASK_NOT_FOUND");
  expect((await apply(good)).json.tasks).toMatchObject([{ change: "created" }]);
  expect((await apply(good)).json.tasks).toMatchObject([{ change: "unchanged", revision: 1 }]);
});

test("every command tells that a one-off missed its time", async () => {
  const creation = "once --at 2099-01-01T07:00 --idempotency-key once";
  const { id } = (await add(`${creation} --json`)).json;
  await task("pause once");
  await errand.sql(
    `update errand_scheduler.revision
     set definition = jsonb_set(definition, '{cadence,at}', '"2020-01-01T07:00:00Z"') where task_id = $1`,
    [id],
  );
  expect((await task("resume once")).stdout).toContain("it has missed its time");
  for (const command of ["edit once --max-steps 5", "edit once --max-steps 5", "show once"])
    expect((await task(command)).stdout).toMatch(/State +missed/);
  expect((await add(creation)).stdout).toMatch(/State +missed/);
  expect((await task("list")).stdout).toMatch(/once +missed/);
});

test("adding a project again changes whether it is current only when told to", async () => {
  const addAgain = async (...flags) =>
    (await errand.cli("project", "add", "notes", ...flags)).stdout;
  expect(await addAgain()).toMatch(/^notes is already saved: .*notes \(current\)\n/);
  expect(await addAgain("--no-current")).toMatch(/^Saved notes: .*notes\n/);
  expect(await addAgain()).toMatch(/already saved: .*notes\n/);
  expect(await addAgain("--current")).toMatch(/^Saved notes: .*\(current\)/);
});

test("run --wait prints the answer or fails with the reason, and history has both", async () => {
  errand.model.script(say("All quiet."));
  const { json } = await task("run plain --wait --json");
  expect(json).toMatchObject({ status: "succeeded", reason: "", answer: "All quiet." });
  expect((await errand.findRun(json.conversationId)).outcome.answer).toBe("All quiet.");

  await task("edit plain --site feed");
  errand.model.script(say(" "));
  expect(await task("run plain --wait --json")).toMatchObject({
    code: 1,
    json: { status: "failed", reason: "ANSWER_EMPTY" },
  });
  expect((await task("history plain")).stdout).toMatch(
    /failed, run now +ANSWER_EMPTY.*\n.*succeeded, run now .* 110 /,
  );
});

test("removing a project pauses its tasks, which resume only without it", async () => {
  await errand.api.projects.removeProject({ project: "notes" });
  expect((await saved("first")).pauseCause.reason).toBe("PROJECT_NOT_FOUND");
  expect((await task("resume first")).stderr).toContain("PROJECT_NOT_FOUND");
  expect((await task("edit first --max-steps 5")).code).toBe(0);
  await task("edit first --no-project");
  expect((await task("resume first")).stdout).toMatch(/next due at .* 07:00:00/);
});

test("a task in Auto writes, edits and deletes the files of its project", async () => {
  const { workspacePath } = (await errand.cli("project", "add", "drafts", "--json")).json;
  await add("writer --project drafts --mode auto");
  errand.model.script(
    call("write_file", { path: "kept.md", text: "A first draft." }),
    call("edit_file", { path: "kept.md", oldText: "first", text: "second" }),
    call("write_file", { path: "gone.md", text: "Scrap." }),
    call("delete_file", { path: "gone.md" }),
    say("Written."),
  );
  expect((await task("run writer --wait --json")).json.answer).toBe("Written.");
  expect(readdirSync(workspacePath)).toEqual(["kept.md"]);
  expect(readFileSync(join(workspacePath, "kept.md"), "utf8")).toBe("A second draft.");
});

import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PermissionMode, ThinkingLevel } from "#proto/errand/common/v1/execution";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { OccurrenceStatus, TaskState } from "#proto/errand/task/v1/task";
import { reasonOf, startErrand, until } from "#test/errand";
import { call, lastResult, resultsOf, say } from "#test/mock-model";
import { openByRef, stageLinks } from "#test/staged-links";
import { hour, hourly, stageSchedules } from "#test/staged-schedules";

let errand;
let site;
beforeAll(async () => {
  errand = await startErrand();
  site = await errand.addSignedInSite();
});
afterAll(() => errand.close());

const { get, historyOf, noticesOf, edit, fallDue } = stageSchedules(() => errand);

test("the scheduler fires a pinned task, and its briefing links what the model read", async () => {
  errand.model.script((request) =>
    say(`Start with [this post](${/^- \[(\d+)\]/m.exec(lastResult(request))[1]}).`),
  );
  const cadence = { kind: { case: "at", value: timestampFromMs(Date.now() + 3000) } };
  const task = await errand.addTask({ site, cadence });

  const notice = await until(async () => (await errand.api.inbox.listNotices({})).notices[0]);
  expect(notice).toMatchObject({
    kind: NoticeKind.BRIEFING,
    taskId: task.id,
    body: expect.stringMatching(
      /^Start with \[this post\]\(https:..x.com.Ada_Quill.status.900000\).\n\n_There were more items than the 100/,
    ),
  });
  expect(errand.model.requests).toHaveLength(1);
  expect(errand.sample.world.clicks).toEqual([]);
  await expect
    .poll(async () => (await errand.api.tasks.listOccurrences({ task: task.id })).occurrences)
    .toMatchObject([
      { status: OccurrenceStatus.SUCCEEDED, usage: { steps: 1, toolCalls: 0, inputTokens: 100 } },
    ]);
  const [{ dueAt, createdAt }] = await historyOf(task);
  expect(dueAt).toEqual(cadence.kind.value);
  expect(timestampMs(createdAt)).toBeGreaterThanOrEqual(timestampMs(dueAt));
});

test("an owner's reply continues the briefing's conversation", async () => {
  errand.model.script(say("Three posts."));
  const { run } = await errand.runTask(await errand.addTask({ site }));

  errand.model.script(say("You are welcome."));
  const { runId } = await errand.api.conversations.sendMessage({
    conversationId: run.conversationId,
    text: "Thanks",
  });

  expect((await errand.endOf(runId)).outcome.answer).toBe("You are welcome.");
  expect(JSON.stringify(errand.model.requests[0].messages)).toContain("Three posts.");
});

describe("a read that follows links", () => {
  const results = () => resultsOf(errand.model.requests.at(-1));
  const isLoad = ({ action }) => action.detail.case === "load";

  test("a run that may only read opens a link by its ref, on the record, and no link that acts", async () => {
    const requests = stageLinks(errand);
    errand.model.script(
      call("read_site", { path: "/stage" }),
      openByRef("read_site", "Logout"),
      openByRef("read_site", "Upvote"),
      openByRef("open_link", "Upvote"),
      call("read_site", { path: "/pin" }),
      call("read_site", { path: "/logout" }),
      call("read_site", { url: "/thread" }),
      say("Read."),
    );
    const scopes = ["browser.profile.read", "web.read"];
    const { run } = await errand.runTask(await errand.addTask({ site, requestedScopes: scopes }));
    expect(results()[1]).toContain("The page at thread");
    expect(
      results()
        .slice(2)
        .map((text) => text.split(":")[0]),
    ).toEqual([...Array(4).fill("LINK_ACTS"), "INVALID_REQUEST"]);
    expect(requests).toEqual(["/thread?t=7&sid=hush77c0"]);
    const { entries: trail } = await errand.api.approvals.listAudit({ runId: run.id });
    expect(trail.filter(isLoad).map(({ action }) => action.detail.value.url)).toEqual([
      "https://x.com/thread?t=7",
      "https://x.com/stage",
    ]);
    expect(trail.filter(({ allowed }) => !allowed)).toHaveLength(4);
    const stored = await errand.sql("select content from errand_run_worker.step");
    expect(JSON.stringify([stored, trail.map(({ action }) => action)])).not.toMatch(/hush|\/vote/);
  });

  test("site read gives out no secret, refuses a link that acts, and is on the audit trail", async () => {
    const requests = stageLinks(errand);
    const read = (url) => errand.api.sites.readSite({ site: site.id, url });
    expect(Object.values((await read("/stage")).links)).toEqual([
      "https://x.com/stage",
      "https://x.com/thread?t=7",
    ]);
    expect(await reasonOf(read("/logout"))).toBe("LINK_ACTS");
    expect(requests).toEqual([]);
    expect((await errand.cli("audit", "--limit", "1")).stdout).toContain(
      'allowed: read "https://x.com/stage"',
    );
  });

  test("a list's further pages are audited, and a next-page link that acts is not followed", async () => {
    const pages = [];
    errand.sample.overrides.set("https://x.com/topics", ({ url }) => {
      const page = Number(new URL(url).searchParams.get("page") ?? 1);
      pages.push(page);
      const topics = [1, 2, 3, 4].map(
        (n) =>
          `<article><h2><a href="/t/${page}${n}?sid=hush77c0">Topic ${page}${n} about herons</a></h2><p>They nest by the weir.</article>`,
      );
      const next = `/topics?page=${page + 1}&${page === 1 ? "sid=hush77c0" : "csrf=hush"}`;
      const html = `<main>${topics.join("")}<a rel="next" href="${next}">Next</a></main>`;
      return new Response(html, { headers: { "content-type": "text/html" } });
    });
    const { items, text } = await errand.api.sites.readSite({
      site: site.id,
      url: "/topics",
      items: 20,
    });
    expect(items.map(({ url }) => url)).toEqual(
      [11, 12, 13, 14, 21, 22, 23, 24].map((id) => `https://x.com/t/${id}`),
    );
    expect(text).toContain("The list has more items");
    expect(pages).not.toContain(3);
    const [latest] = (await errand.api.approvals.listAudit({})).entries;
    expect(latest.action.detail.value.url).toBe("https://x.com/topics?page=2");
  });
});

describe("a task that stops", () => {
  test("is paused by its third failure in a row, unless it says otherwise", async () => {
    errand.model.script(say(" "));
    const task = await errand.addTask({ site, ...hourly });
    for (const state of [TaskState.ACTIVE, TaskState.ACTIVE, TaskState.PAUSED]) {
      await errand.runTask(task);
      expect((await get(task)).state).toBe(state);
    }
  });

  test("does not catch up the time that it was paused", async () => {
    const task = await errand.addTask(hourly);
    await fallDue(task, -hour / 2);
    await errand.api.tasks.pauseTask({ task: task.id });
    await errand.sql(
      "update errand_scheduler.task set created_at = now() - interval '5 hours' where id = $1",
      [task.id],
    );
    const resumedAt = Date.now();
    const { nextDueAt } = (await errand.api.tasks.resumeTask({ task: task.id })).task;
    expect(timestampMs(nextDueAt)).toBeGreaterThan(resumedAt + hour - 1000);
    expect(await historyOf(task)).toEqual([]);
  });

  test("still delivers the run that was under way when it was cancelled", async () => {
    const task = await errand.addTask({ site, ...hourly });
    const cancel = () => errand.api.tasks.cancelTask({ task: task.id });
    errand.model.script(() => cancel().then(() => say("Last.")));

    expect((await errand.runTask(task)).occurrence.status).toBe(OccurrenceStatus.SUCCEEDED);
    expect((await get(task)).state).toBe(TaskState.CANCELLED);
    expect(await noticesOf(task)).toMatchObject([
      { kind: NoticeKind.BRIEFING, body: expect.stringContaining("Last.") },
    ]);
  });
});

describe("a task's settings", () => {
  const conversationOf = async ({ id }) =>
    (await errand.api.conversations.getConversation({ id })).conversation;
  const addCurrentProject = async (name) =>
    (await errand.api.projects.addProject({ name, current: true })).project.workspacePath;

  test("are those of Run now and of a firing, whatever the defaults and its conversations become", async () => {
    const { models, approvals, conversations } = errand.api;
    const workspacePath = await addCurrentProject("first");
    await approvals.setDefaultMode({ mode: PermissionMode.AUTO });
    const task = await errand.addTask({ ...hourly, thinkingLevel: ThinkingLevel.HIGH });
    const own = {
      workspacePath,
      providerId: "anthropic",
      modelId: "claude-sonnet-5",
      permissionMode: PermissionMode.ASK,
      thinkingLevel: ThinkingLevel.HIGH,
    };
    expect(task.definition).toMatchObject(own);

    await addCurrentProject("second");
    await models.setDefaults({ model: "builtin/digest" });
    errand.model.script(say("By the task's model."));
    const { run } = await errand.runTask(task);
    expect(run.outcome.answer).toBe("By the task's model.");
    expect(await conversationOf(run)).toMatchObject(own);

    const selection = {
      project: "second",
      model: "builtin/digest",
      permissionMode: PermissionMode.AUTO,
      thinkingLevel: ThinkingLevel.LOW,
    };
    await conversations.configureConversation({ id: run.conversationId, selection });
    await fallDue(task, 0);
    const fired = await until(async () => (await historyOf(task)).find(({ manual }) => !manual));
    expect((await errand.endOf(fired.id)).outcome.answer).toBe("By the task's model.");
    expect(await conversationOf(fired)).toMatchObject(own);
    expect((await get(task)).definition).toEqual(task.definition);
  });

  test("that are absent follow the defaults of each run, and are never filled in", async () => {
    const absent = { providerId: undefined, modelId: undefined, permissionMode: undefined };
    const task = await edit(await errand.addTask(hourly), absent);
    errand.model.script();
    for (const modelId of ["claude-haiku-4-5", "claude-sonnet-5"]) {
      await errand.api.models.setDefaults({ model: `anthropic/${modelId}` });
      expect(await conversationOf((await errand.runTask(task)).run)).toMatchObject({
        permissionMode: PermissionMode.ASK,
        thinkingLevel: ThinkingLevel.OFF,
      });
      expect(errand.model.requests.at(-1).model).toBe(modelId);
    }
    await edit(task, { instruction: "Other." });
    expect((await get(task)).definition).toEqual({ ...task.definition, instruction: "Other." });
  });

  test("keep a project that a message still uses, and its history once it is removed", async () => {
    const { projects, conversations } = errand.api;
    const workspacePath = await addCurrentProject("third");
    const remove = () => reasonOf(projects.removeProject({ project: "third" }));
    const task = await errand.addTask(hourly);
    errand.model.script();
    const { occurrence } = await errand.runTask(task);

    errand.model.script(() => remove().then(say));
    const { runId } = await conversations.sendMessage({ text: "Hello" });
    expect((await errand.endOf(runId)).outcome.answer).toBe("PROJECT_BUSY");
    expect((await get(task)).state).toBe(TaskState.ACTIVE);

    expect(await remove()).toBe("not refused");
    expect(await get(task)).toMatchObject({
      state: TaskState.PAUSED,
      definition: { workspacePath },
    });
    expect(await historyOf(task)).toEqual([occurrence]);
  });
});

import { timestampNow } from "@bufbuild/protobuf/wkt";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { DeliveryState, NotifyMode } from "#proto/errand/channel/v1/delivery";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { startErrandWithReceivers } from "#test/channels";
import { randomName, until } from "#test/errand";
import { call, say } from "#test/mock-model";
import { drop, status } from "#test/receivers";
import { hourly, stageSchedules } from "#test/staged-schedules";

const { DELIVERED, FAILED, UNKNOWN } = DeliveryState;
let errand;
let addChannel;
let brief;
let removeChannels;
let close;

beforeAll(async () => {
  ({ errand, addChannel, brief, removeChannels, close } = await startErrandWithReceivers());
});
afterEach(() => removeChannels());
afterAll(() => close());

const notices = async (filter = {}) => (await errand.api.inbox.listNotices(filter)).notices;

const { get, noticesOf } = stageSchedules(() => errand);

test("tasks on one signed-out site are one outage, which a sign-in ends", async () => {
  const hook = await addChannel("webhook");
  const site = await errand.addSignedInSite();
  const quiet = { site, notify: NotifyMode.TROUBLE, channels: { ids: [] } };
  const tasks = await Promise.all([1, 2, 3, 4, 5].map(() => errand.addTask(quiet)));
  errand.sample.world.sessions.clear();
  errand.model.script(say("Read."));
  await errand.runTask(tasks[0]);
  await Promise.all(tasks.map((task) => errand.runTask(task)));

  await hook.ending();
  expect(await hook.deliveries()).toHaveLength(1);
  expect(hook.got()[0].json.data).toMatchObject({
    siteId: site.id,
    url: `${errand.info.url}/sites`,
  });
  expect(hook.got()[0].body).toContain("Sign-in needed");
  expect((await notices())[0]).toMatchObject({ signInNeeded: true, siteId: site.id });

  await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });
  await expect.poll(() => errand.sql("select from errand_run_worker.outage")).toEqual([]);
  errand.sample.world.sessions.clear();
  await errand.runTask(tasks[0]);
  expect(await hook.deliveries()).toHaveLength(2);
});

test("a failing task is told of once until it succeeds, and its pause is told too", async () => {
  const [chosen, other] = [await addChannel("webhook"), await addChannel("webhook")];
  const task = await errand.addTask({
    cadence: { kind: { case: "every", value: { seconds: 86_400n } } },
    budget: { maxSteps: 1 },
    maxFailures: 3,
    notify: NotifyMode.TROUBLE,
    channels: { ids: [chosen.id] },
  });
  const fail = call("no_such_tool");
  for (const turn of [fail, fail, say("Fine."), fail, fail, fail]) {
    errand.model.script(turn);
    await errand.runTask(task);
  }

  await expect
    .poll(() => chosen.got().map(({ json }) => json.type))
    .toEqual(["notice.failure", "notice.failure", "notice.paused"]);
  expect(chosen.got()[2].json.data.url).toBe(`${errand.info.url}/tasks/${task.id}`);
  expect(await other.deliveries()).toEqual([]);
});

test("a site that is down is told of once for each reason, pauses nothing, and its return is told", async () => {
  const hook = await addChannel("webhook");
  const { site } = await errand.api.sites.addSite({
    name: randomName(),
    url: "https://x.com/status-board",
    public: true,
  });
  const task = await errand.addTask({ site, ...hourly, maxFailures: 1 });
  const serve = (status, headers = { "content-type": "text/html" }) =>
    errand.sample.overrides.set(
      site.url,
      () => new Response(`<p>${"All is well. ".repeat(60)}`, { status, headers }),
    );
  errand.model.script(call("nothing_new"));
  const failureOfRun = async () => (await errand.runTask(task)).occurrence.failure?.reason;

  serve(503);
  expect([await failureOfRun(), await failureOfRun()]).toEqual(["SITE_ERROR", "SITE_ERROR"]);
  expect(errand.model.requests).toEqual([]);
  serve(302, { location: "https://elsewhere.example/" });
  expect(await failureOfRun()).toBe("ORIGIN_NOT_ALLOWED");
  expect(await get(task)).toMatchObject({ state: TaskState.ACTIVE, failuresInARow: 3 });
  serve(200);
  expect([await failureOfRun(), await failureOfRun()]).toEqual([undefined, undefined]);

  const { FAILURE, RECOVERED, NOTHING_NEW } = NoticeKind;
  const kinds = (await noticesOf(task)).map(({ kind }) => kind).reverse();
  expect(kinds).toEqual([FAILURE, FAILURE, RECOVERED, NOTHING_NEW, NOTHING_NEW]);
  await expect
    .poll(() => hook.got().map(({ json }) => json.type))
    .toEqual(["notice.failure", "notice.failure", "notice.recovered"]);
});

test("an unexpected page is told of once, and another after the owner has accepted the first", async () => {
  const url = "https://x.com/tickets";
  const { site } = await errand.api.sites.addSite({ name: randomName(), url, public: true });
  const task = await errand.addTask({ site });
  errand.model.script(say("Read."));
  const runOn = async (html) => {
    const headers = { "content-type": "text/html" };
    errand.sample.overrides.set(url, () => new Response(html, { headers }));
    return (await errand.runTask(task)).occurrence.id;
  };
  const rows = [1, 2, 3, 4, 5, 6].map(
    (n) => `<li><a href="/t/${n}">Ticket ${n}</a> ${"words ".repeat(20)}`,
  );
  const empty = `<h1>Tickets</h1><p>${"No tickets are open. ".repeat(30)}`;
  await runOn(`<h1>Tickets</h1><ul>${rows.join("")}</ul>`);
  const first = await runOn(empty);
  await runOn(empty);
  await errand.api.inbox.acceptPage({ noticeId: first });
  const other = await runOn(
    `<h2>Maintenance</h2><div>${"We will be back soon. ".repeat(30)}</div>`,
  );

  const failures = (await noticesOf(task)).filter(({ reason }) => reason === "PAGE_UNEXPECTED");
  expect(failures.map(({ id }) => id)).toEqual([other, first]);
});

test("three days of a sign-out pause a task, and the sign-in resumes it unless its owner paused it", async () => {
  const site = await errand.addSignedInSite();
  const add = () => errand.addTask({ site, ...hourly, maxFailures: 1 });
  const [task, held] = [await add(), await add()];
  await errand.api.sites.revokeSite({ site: site.id });
  for (const one of [task, held]) {
    await errand.runTask(one);
    expect((await get(one)).state).toBe(TaskState.ACTIVE);
    await errand.sql(
      "update errand_scheduler.task set failing_since = failing_since - interval '72 hours' where id = $1",
      [one.id],
    );
    await errand.runTask(one);
    expect((await get(one)).pauseCause.message).toContain("resumes by itself when you sign in");
  }
  await errand.api.tasks.pauseTask({ task: held.id });

  await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });
  await expect.poll(() => get(task)).toMatchObject({ state: TaskState.ACTIVE, failuresInARow: 0 });
  expect((await get(task)).nextDueAt).toBeDefined();
  expect((await get(held)).state).toBe(TaskState.PAUSED);
});

test("an outage whose notice was refused or unconfirmed is told again", async () => {
  const hook = await addChannel("webhook");
  const ntfy = await addChannel("ntfy");
  hook.script(status(410));
  ntfy.script(drop);
  const task = await errand.addTask({ budget: { maxSteps: 1 } });
  errand.model.script(call("no_such_tool"));
  await errand.runTask(task);
  expect((await hook.ending()).state).toBe(FAILED);
  expect((await ntfy.ending()).state).toBe(UNKNOWN);
  await errand.runTask(task);
  expect((await hook.ending()).state).toBe(DELIVERED);
  expect((await ntfy.ending()).state).toBe(DELIVERED);
});

test("an approval reaches the owner, and stops waiting once it is answered", async () => {
  const ntfy = await addChannel("ntfy");
  const { workspacePath } = (await errand.api.projects.addProject({ name: randomName() })).project;
  const task = await errand.addTask({
    workspacePath,
    requestedScopes: ["project.read", "project.write"],
  });
  let answer;
  errand.model.script(call("write_file", { path: "a.md", text: "A" }), () => until(() => answer));
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  const approval = await errand.approvalOf(id);

  await ntfy.ending();
  expect(ntfy.got()[0].json).toMatchObject({
    title: `Approval needed: ${task.definition.name}`,
    click: `${errand.info.url}/conversations/${id}`,
  });
  expect(await notices({ waitingOnly: true })).toMatchObject([{ id: approval.id, waiting: true }]);
  await errand.api.approvals.answerApproval({ id: approval.id, answer: Answer.DENY });
  await expect.poll(() => errand.api.inbox.countNotices({})).toMatchObject({ waiting: 0 });
  answer = say("Done.");
  await errand.endOf(id);
});

test("the inbox filters by kind, and counts what is unread", async () => {
  const { inbox } = errand.api;
  await inbox.markNoticesRead({ through: timestampNow() });
  const [first, second] = [await brief("One."), await brief("Two.")];
  expect(await inbox.markNoticesRead({})).toMatchObject({ marked: 0 });
  expect((await inbox.countNotices({})).unread).toBe(2);

  await inbox.markNoticesRead({ conversationId: first.conversationId });
  expect(await notices({ unreadOnly: true, kinds: [NoticeKind.BRIEFING] })).toMatchObject([
    { id: second.id },
  ]);
  expect(await notices({ unreadOnly: true, kinds: [NoticeKind.FAILURE] })).toEqual([]);
  expect((await errand.cli("inbox", "--unread", "--mark-read")).stdout).toContain("Two.");
  expect((await inbox.countNotices({})).unread).toBe(0);
});

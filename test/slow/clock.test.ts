import { randomUUID } from "node:crypto";
import { durationFromMs, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { serviceNames } from "#runtime/service-names";
import { prepareErrand, runCli, until } from "#test/errand";
import { createFakeClock } from "#test/fake-clock";
import { call, say } from "#test/mock-model";
import { startHttpReceiver, status } from "#test/receivers";
import { every, hour, stageSchedules } from "#test/staged-schedules";

const minute = 60_000;
const day = 24 * hour;

let errand;
let clock;
let receiver;
const { get, historyOf, noticesOf, fallDue } = stageSchedules(() => errand);

beforeAll(async () => {
  errand = await prepareErrand();
  receiver = await startHttpReceiver();
  // The confined run-worker sees no other folder of the home.
  clock = createFakeClock(errand.home.path("projects", "clock"));
  const origins = [errand.sample.environment.ERRAND_PRIVATE_ORIGINS, receiver.origin];
  await errand.up({ ERRAND_PRIVATE_ORIGINS: origins.join() });
  for (const { daemon } of errand.stack.processes)
    Object.assign(daemon.env ?? {}, clock.environment);
  await errand.kill("postgres", "SIGINT");
  await restartServices();
  errand.model.answerWith(() => say("Here is your briefing."));
  const settings = { kind: { case: "webhook", value: { url: `${receiver.origin}/owner` } } };
  await errand.api.channels.addChannel({ name: "webhook", settings });
});
afterAll(async () => {
  receiver?.close();
  await errand?.close();
});

const restartServices = () => Promise.all(serviceNames.map((name) => errand.kill(name, "SIGINT")));
const once = (ms) => ({ kind: { case: "at", value: timestampFromMs(ms) } });
const nextOf = (task) => get(task).then(({ nextDueAt }) => nextDueAt && timestampMs(nextDueAt));
const runsOf = async (task) =>
  (await historyOf(task)).filter(({ status }) => status === OccurrenceStatus.SUCCEEDED);
const deliveriesOf = ({ id }) =>
  receiver
    .got("owner")
    .filter(({ json }) => json.type === "notice.briefing" && json.data.taskId === id);

async function doctorOnClock() {
  const env = { ERRAND_HOME: errand.home.root, ...clock.environment };
  const { json } = await runCli(["doctor", "--json"], { env });
  return json.findings.find(({ check }) => check === "clock");
}

/** Sets the clock, and waits until every service has read it. */
async function setClock(offsetMs) {
  clock.set(offsetMs);
  for (const name of serviceNames) {
    await until(async () => {
      const [{ read_at }] = await errand.sql(
        `select read_at from errand_${name.replace("-", "_")}.clock`,
      );
      return Math.abs(read_at - clock.now()) < minute;
    });
  }
}

/** How many rows there are of each kind that retention takes. */
async function countHistory() {
  const tables = [
    ...["scheduler.occurrence", "consent.conversation", "consent.run", "run_worker.notice"],
    ...["messenger.notice", "gateway.session"],
  ];
  const counts = tables.map((table) => `(select count(*)::int from errand_${table}) as "${table}"`);
  return (await errand.sql(`select ${counts}`))[0];
}

describe("after the clock was 30 days ahead", () => {
  let daily;
  let oneOff;
  let madeMeanwhile;
  let dueAt;

  beforeAll(async () => {
    daily = await errand.addTask({ cadence: every(day), grace: durationFromMs(day) });
    oneOff = await errand.addTask({ cadence: once(clock.now() + 10 * day) });
    dueAt = { daily: await nextOf(daily), oneOff: await nextOf(oneOff) };
    // The receiver asks for a pause, so that deliveries are still pending when the clock comes back.
    receiver.script("owner", status(429, {}, { "retry-after": "20" }));
    await setClock(30 * day + hour);
    await until(async () => (await runsOf(daily)).length === 1 && receiver.got("owner").length > 0);
    madeMeanwhile = await errand.addTask({ cadence: every(hour) });
    await errand.api.sessions.createLink({});
    await errand.sql(
      `insert into errand_run_worker.daily_spend (tenant, principal, day, usd)
       select distinct tenant, principal, current_date + 5, 0.25 from errand_scheduler.task`,
    );
    expect((await doctorOnClock()).message).toContain("leapt ahead by 30 days");
    await setClock(0);
  });

  test("tasks are due at their real times, and no time is called missed", async () => {
    await expect.poll(() => nextOf(daily)).toBe(dueAt.daily);
    await expect.poll(() => nextOf(oneOff)).toBe(dueAt.oneOff);
    expect((await nextOf(madeMeanwhile)) - clock.now()).toBeLessThanOrEqual(hour);
    await expect.poll(() => historyOf(oneOff)).toEqual([]);
    await errand.api.tasks.cancelTask({ task: madeMeanwhile.id, expectedRevision: 1 });
  });

  test("the delivery that waited is made, and the owner hears which time fired early", async () => {
    await expect.poll(() => deliveriesOf(daily).length).toBeGreaterThan(0);
    const pending = "select from errand_messenger.delivery where next_attempt_at is not null";
    await expect.poll(() => errand.sql(pending)).toEqual([]);
    const bodies = (await noticesOf(daily)).map(({ body }) => body);
    expect(bodies).toContainEqual(expect.stringContaining("will not fire for that time again"));
  });

  test("a new run is the newest in its history and in the inbox, and doctor is content", async () => {
    const { occurrence } = await errand.runTask(daily);
    expect((await historyOf(daily))[0].id).toBe(occurrence.id);
    const { notices } = await errand.api.inbox.listNotices({ kinds: [NoticeKind.BRIEFING] });
    expect(notices[0].conversationId).toBe(occurrence.id);
    expect((await doctorOnClock()).state).toBe("ok");
  });

  test("what was spent meanwhile counts toward today", async () => {
    const days =
      "select day < current_date + 2 as past, usd >= 0.25 as kept from errand_run_worker.daily_spend";
    await expect.poll(() => errand.sql(days)).toEqual([{ past: true, kept: true }]);
  });

  test("a link that was made meanwhile has ended", async () => {
    expect(await errand.sql("select from errand_gateway.session where expires_at > now()")).toEqual(
      [],
    );
  });

  test("when those times come, after a sleep, they fire, but not the one that has fired", async () => {
    await setClock(10 * day + hour);
    await until(async () => (await runsOf(oneOff)).length === 1);
    await until(async () => (await runsOf(daily)).length === 3);
    await setClock(30 * day + hour);
    await until(async () => (await nextOf(daily)) > clock.now());
    const fired = (await historyOf(daily)).filter(
      ({ manual, missedCount }) => !manual && !missedCount,
    );
    const days = fired.map((one) => (timestampMs(one.dueAt) - dueAt.daily) / day + 1);
    expect(days.sort()).toEqual([10, 30]);
    await errand.api.tasks.cancelTask({ task: daily.id, expectedRevision: 1 });
    await setClock(0);
  });
});

test("an edit that comes before the repair does not hide a wrong time from it", async () => {
  const task = await errand.addTask({ cadence: every(hour) });
  const { pid } = (await errand.stack.status()).processes.find(({ name }) => name === "scheduler");
  process.kill(pid, "SIGSTOP");
  const change = (to) =>
    errand.sql(`update errand_scheduler.task set ${to} where id = $1`, [task.id]);
  await change("next_due_at = now() + interval '30 days'");
  await change("timed_at = now() + interval '30 days'");
  // What saving a task with the same cadence writes.
  await change("next_due_at = next_due_at").finally(() => process.kill(pid, "SIGCONT"));

  await expect.poll(async () => (await nextOf(task)) - clock.now()).toBeLessThanOrEqual(hour);
  await errand.api.tasks.cancelTask({ task: task.id, expectedRevision: 1 });
});

test("a run that began while the clock was ahead has its usual time, and ends well", async () => {
  await setClock(30 * day);
  const release = errand.model.hold();
  const { runId } = await errand.api.conversations.sendMessage({ text: "Are you there?" });
  await until(() => errand.model.requests.length > 0);
  await setClock(0);

  const inTime = `select from errand_consent.run
    where id = $1 and expires_at between now() and now() + interval '1 hour'`;
  await expect.poll(() => errand.sql(inTime, [runId])).toHaveLength(1);
  release();
  expect((await errand.endOf(runId)).outcome.answer).toBe("Done.");
  // A repair that fails would only be logged.
  expect(errand.log("postgres")).not.toContain("ERROR");
});

test("nothing that was allowed while the clock was ahead outlasts its limit", async () => {
  await setClock(30 * day);
  const change = { action: "create", name: "asked", instruction: "Brief me.", when: "manual" };
  errand.model.script(call("change_task", change), say("Left alone."));
  const { runId } = await errand.api.conversations.sendMessage({ text: "Add it." });
  const approval = await errand.approvalOf(runId);
  errand.setPrincipal({ principal: "guest" });
  await until(() => errand.api.tokens.invitePrincipal({ principal: "guest" }).catch(() => false));
  await errand.sql(
    `with permitted as (
       insert into errand_consent.task_permission (id, tenant, principal, conversation_id, profile_id,
         generation, origin, uses_left, created_at, expires_at)
       select $1, tenant, principal, conversation_id, $1, 1, 'https://x.com', 5, now(), now() + interval '1 hour'
       from errand_consent.approval where id = $2)
     insert into errand_consent.pairing (channel_id, id, tenant, principal, token_id, scopes, pictures,
       code_digest, code_expires_at, user_name)
     values ($1, $1, 'home', 'owner', $1, '{}', true, 'digest', now() + interval '10 minutes', '')`,
    [randomUUID(), approval.id],
  );
  const minutesLeft = async (time, table) => {
    const [{ left }] = await errand.sql(
      `select extract(epoch from max(${time}) - now())::float / 60 as left from errand_${table}`,
    );
    return Math.max(0, Math.round(left));
  };
  const limits = async () => ({
    approval: await minutesLeft("expires_at", "consent.approval"),
    invitation: await minutesLeft("use_by", "gateway.token"),
    permission: await minutesLeft("expires_at", "consent.task_permission"),
    code: await minutesLeft("code_expires_at", "consent.pairing"),
  });
  const before = await limits();
  expect(Object.values(before)).not.toContain(0);
  await setClock(0);

  await expect.poll(limits).toEqual({ ...before, permission: 0, code: 0 });
  await errand.api.approvals.answerApproval({ id: approval.id, answer: Answer.DENY });
  expect((await errand.endOf(runId)).outcome.answer).toContain("Left alone.");
});

test("after a step back of an hour, tasks, runs, leases and deliveries go on", async () => {
  const site = await errand.addSignedInSite();
  const often = await errand.addTask({ cadence: every(minute) });
  const held = new Promise((resolve) => errand.model.script(() => new Promise(resolve)));
  const cutOff = await errand.addTask();
  await errand.api.tasks.runTask({ task: cutOff.id });
  await held;
  errand.model.answerWith(() => say("Here is your briefing."));
  // What a replica that has died would have left.
  await errand.sql(
    `insert into errand_browser.lease (profile_id, id, tenant, principal, replica, attempt, expires_at)
     select id, id, tenant, principal, 'gone:1', 0, now() + interval '1 minute' from errand_browser.profile`,
  );

  await setClock(-hour);
  await errand.kill("run-worker");

  expect((await doctorOnClock()).message).toContain("gone back by 60 min");
  expect((await nextOf(often)) - clock.now()).toBeLessThanOrEqual(minute);
  await until(() => deliveriesOf(cutOff).length > 0);
  await until(() => errand.api.sites.readSite({ site: site.id, items: 1 }).catch(() => false));
  await until(() => deliveriesOf(often).length > 0);
  await errand.api.tasks.cancelTask({ task: often.id, expectedRevision: 1 });
}, 180_000);

test("a clock that was an hour behind for a moment calls no time missed that has fired", async () => {
  await setClock(0);
  const task = await errand.addTask({ cadence: every(10 * minute) });
  await fallDue(task, minute);
  await until(async () => (await runsOf(task)).length === 1);
  const dueAt = await nextOf(task);

  await setClock(-hour);
  await until(async () => (await nextOf(task)) < dueAt);
  await setClock(0);

  await until(async () => (await nextOf(task)) > clock.now());
  expect(await historyOf(task)).toHaveLength(1);
  expect(await nextOf(task)).toBe(dueAt);
  await errand.api.tasks.cancelTask({ task: task.id, expectedRevision: 1 });
}, 120_000);

test("years ahead, nothing is erased until the new date has held, by starts alone if need be", async () => {
  await setClock(0);
  await errand.sql("delete from errand_gateway.session");
  await errand.api.sessions.createLink({});
  const before = await countHistory();
  expect(Object.values(before)).not.toContain(0);
  // This one is old by any clock, and going shows that a sweep has been made.
  await errand.sql(
    `update errand_scheduler.occurrence set created_at = '2001-01-01'
     where id = (select id from errand_scheduler.occurrence limit 1)`,
  );
  const kept = { ...before, "scheduler.occurrence": before["scheduler.occurrence"] - 1 };

  await setClock(12 * 365 * day);
  await restartServices();
  await expect.poll(countHistory).toEqual(kept);

  await setClock((12 * 365 + 8) * day);
  expect(await countHistory()).toEqual(kept);
  for (let start = 0; start < 7; start++) await errand.kill("scheduler", "SIGINT");
  await expect.poll(countHistory).toEqual({ ...kept, "scheduler.occurrence": 0 });
}, 240_000);

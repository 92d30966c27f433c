// A trigger stands in for a bug: it fails one statement, every time, with an error that is no outage.
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, test } from "vitest";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { OccurrenceStatus, TaskState } from "#proto/errand/task/v1/task";
import { randomName, startErrand, until } from "#test/errand";
import { startHttpReceiver } from "#test/receivers";

let errand;
let receiver;
beforeAll(async () => {
  receiver = await startHttpReceiver();
  errand = await startErrand({ environment: { ERRAND_PRIVATE_ORIGINS: receiver.origin } });
  await errand.sql(`
    create function public.bug() returns trigger language plpgsql as $$ begin raise 'a bug'; end $$`);
});
afterAll(() => {
  receiver.close();
  return errand.close();
});

/** Returns the way to mend it. */
async function breakWhen(change, table, condition) {
  const name = `"${randomName()}"`;
  await errand.sql(`
    create trigger ${name} before ${change} on ${table} for each row when (${condition})
    execute function public.bug()`);
  return () => errand.sql(`drop trigger ${name} on ${table}`);
}

/** Each test has a tenant of its own, so that they can wait together. */
async function newOwner() {
  const tenant = randomName();
  errand.setPrincipal({ tenant });
  const api = await errand.apiAs({ tenant });
  const notices = async () => (await api.inbox.listNotices({})).notices;
  const told = () =>
    until(async () => (await notices()).find(({ kind }) => kind !== NoticeKind.BRIEFING), 110_000);
  return { tenant, api, told };
}

const patiently = { timeout: 150_000, concurrent: true };

test.for([
  ["opened", "insert", "errand_consent.run", "true"],
  ["ended", "update", "errand_run_worker.run", "new.status = 'succeeded'"],
])("a run that cannot be %s fails, and its owner is told", patiently, async (row, { expect }) => {
  const [, change, table, condition] = row;
  const { tenant, api, told } = await newOwner();
  await breakWhen(change, table, `new.tenant = '${tenant}' and ${condition}`);
  const task = await errand.addTask({}, api);
  const { id } = (await api.tasks.runTask({ task: task.id })).occurrence;

  expect(await told()).toMatchObject({ id, kind: NoticeKind.FAILURE, reason: "INTERNAL" });
  expect((await errand.endOf(id, api)).status).toBe(RunStatus.FAILED);
  await expect
    .poll(async () => (await api.tasks.getOccurrence({ id })).occurrence)
    .toMatchObject({ status: OccurrenceStatus.FAILED, failure: { reason: "INTERNAL" } });
});

test(
  "a task that cannot be started is paused, and holds up none that is due with it",
  patiently,
  async ({ expect }) => {
    const { api, told } = await newOwner();
    const cadence = { kind: { case: "at", value: timestampFromMs(Date.now() + 3_600_000) } };
    const [broken, sound] = [
      await errand.addTask({ cadence }, api),
      await errand.addTask({ cadence }, api),
    ];
    await breakWhen("insert", "errand_scheduler.occurrence", `new.task_id = '${broken.id}'`);
    await errand.sql("update errand_scheduler.task set next_due_at = now() where id = any($1)", [
      [broken.id, sound.id],
    ]);

    expect(await told()).toMatchObject({ kind: NoticeKind.PAUSED, taskId: broken.id });
    expect((await api.tasks.getTask({ task: broken.id })).task.state).toBe(TaskState.PAUSED);
    const ofSound = "select status from errand_scheduler.occurrence where task_id = $1";
    expect(await errand.sql(ofSound, [sound.id])).toEqual([{ status: "succeeded" }]);
  },
);

test(
  "an expired occurrence whose accounting fails is closed all the same",
  patiently,
  async ({ expect }) => {
    const { api, told } = await newOwner();
    const task = await errand.addTask({}, api);
    const { id } = (await errand.runTask(task, api)).occurrence;
    await breakWhen("update", "errand_scheduler.task", `new.id = '${task.id}'`);
    await errand.sql("delete from errand_run_worker.notice where id = $1", [id]);
    await errand.sql(
      `update errand_scheduler.occurrence set status = 'started', finished_at = null,
       expires_at = now() - interval '1 hour' where id = $1`,
      [id],
    );

    expect(await told()).toMatchObject({ id, reason: "RUN_EXPIRED" });
    expect((await api.tasks.getOccurrence({ id })).occurrence.status).toBe(OccurrenceStatus.FAILED);
  },
);

test(
  "an owner is told in the inbox when the messenger cannot take a notice",
  patiently,
  async ({ expect }) => {
    const { tenant, api, told } = await newOwner();
    const settings = { kind: { case: "webhook", value: { url: `${receiver.origin}/hook` } } };
    await api.channels.addChannel({ name: "hook", settings });
    await breakWhen("insert", "errand_messenger.notice", `new.tenant = '${tenant}'`);
    await errand.runTask(await errand.addTask({}, api), api);

    expect((await told()).body).toContain("could not send a notice to your channels");
  },
);

test(
  "an event that cannot be handled is set aside and told of, and is handled after a restart",
  patiently,
  async ({ expect }) => {
    const { tenant, api, told } = await newOwner();
    const mend = await breakWhen("insert", "errand_run_worker.run", `new.tenant = '${tenant}'`);
    const { runId } = await api.conversations.sendMessage({ text: "Hello." });

    expect((await told()).body).toContain("could not take up a message");
    const setAside = "select topic from errand_consent.outbox where resend_at = 'infinity'";
    await expect.poll(() => errand.sql(setAside)).toEqual([{ topic: "admissions" }]);
    await mend();
    await errand.kill("consent");
    expect((await errand.endOf(runId, api)).outcome.answer).toBe("Done.");
  },
);

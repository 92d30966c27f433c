import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { eventSubject, receiptSubject, topics } from "#runtime/events/topics";
import { startErrand, until } from "#test/errand";
import { call, say } from "#test/mock-model";
import { natsAs } from "#test/raw-events";
import { startHttpReceiver } from "#test/receivers";

let errand;
let receiver;
beforeAll(async () => {
  receiver = await startHttpReceiver();
  errand = await startErrand({ environment: { ERRAND_PRIVATE_ORIGINS: receiver.origin } });
});
afterAll(() => {
  receiver.close();
  return errand.close();
});

const garbage = `'[7]'::jsonb`;
const answerOfNewTask = async () =>
  (await errand.runTask(await errand.addTask())).run.outcome.answer;

test.each(Object.entries(topics))(
  "an undecodable event on %s is dropped, and the next is taken",
  async (topic, { from }) => {
    const nats = await natsAs(errand, from);
    const receipts = [];
    nats.subscribe(receiptSubject(from, topic), {
      callback: (_, one) => receipts.push(one.string()),
    });
    const ids = [randomUUID(), randomUUID()];
    for (const msgID of ids) {
      const publish = () =>
        nats.jetstream().publish(eventSubject(topic), Uint8Array.of(255), { msgID });
      // Its consumer declares the queue.
      await until(() => publish().catch(() => false));
    }
    await expect.poll(() => receipts).toEqual(ids);
    await nats.close();
  },
);

test("corrupt rows at the head of an outbox hold up no event behind them", async () => {
  errand.model.script(say("Sent."));
  await errand.sql(
    `insert into errand_scheduler.outbox (id, topic, payload, created_at, resend_at) values
       (gen_random_uuid(), 'no-such-topic', '', now() - interval '2 minutes', now()),
       (gen_random_uuid(), 'occurrences', '\\xff', now() - interval '1 minute', now()),
       (gen_random_uuid(), 'occurrences', '', now(), now())`,
  );
  expect(await answerOfNewTask()).toBe("Sent.");
  await expect
    .poll(() => errand.sql("select topic from errand_scheduler.outbox"))
    .toEqual([{ topic: "no-such-topic" }]);
  expect(errand.log("scheduler")).not.toContain("no-such-topic");
});

test("a corrupt run at the head of the queue holds up no other", async () => {
  errand.model.script(say("Ran."));
  await errand.sql(
    `insert into errand_run_worker.run (id, tenant, principal, interactive, turn, seed, outcome)
     values (gen_random_uuid(), 'home', 'owner', false, -1, ${garbage}, ${garbage})`,
  );
  expect(await answerOfNewTask()).toBe("Ran.");
});

test("a run whose seed is corrupt at consent holds up none that is claimed with it", async () => {
  errand.model.script(() => new Promise(() => {}));
  const send = async (text) => (await errand.api.conversations.sendMessage({ text })).runId;
  const [corrupt, sound] = await Promise.all(["One.", "Two."].map(send));
  await until(() => errand.model.requests.length === 2);
  errand.model.script(say("Opened."));
  await errand.sql(`update errand_consent.run set seed = ${garbage} where id = $1`, [corrupt]);
  await errand.sql(
    "update errand_run_worker.run set status = 'queued', ready_at = now() where id in ($1, $2)",
    [corrupt, sound],
  );
  expect((await errand.endOf(sound)).outcome.answer).toBe("Opened.");
});

test("an expired occurrence that is corrupt holds up the closing of no other", async () => {
  errand.model.script(say("Ended."));
  const ended = await Promise.all([1, 2].map(async () => errand.runTask(await errand.addTask())));
  const [corrupt, sound] = ended.map(({ occurrence }) => occurrence);
  await errand.sql(
    `update errand_scheduler.revision set definition = ${garbage} where task_id = $1`,
    [corrupt.taskId],
  );
  await errand.sql(
    `update errand_scheduler.occurrence set status = 'started', finished_at = null,
       expires_at = now() - interval '1 hour', usage = case when id = $1 then ${garbage} end
     where id in ($1, $2)`,
    [corrupt.id, sound.id],
  );
  await expect
    .poll(async () => (await errand.api.tasks.getOccurrence({ id: sound.id })).occurrence)
    .toMatchObject({ status: OccurrenceStatus.FAILED, failure: { reason: "RUN_EXPIRED" } });
});

test("a corrupt approval hides no other, and a yes to it allows nothing", async () => {
  errand.model.script(
    call("change_task", {
      action: "create",
      name: "asked",
      instruction: "Brief me.",
      when: "manual",
    }),
  );
  const ask = async () =>
    errand.approvalOf((await errand.api.conversations.sendMessage({ text: "Add it." })).runId);
  const [corrupt, sound] = await Promise.all([ask(), ask()]);
  await errand.sql(`update errand_consent.approval set action = ${garbage} where id = $1`, [
    corrupt.id,
  ]);

  expect((await errand.api.approvals.listApprovals({})).approvals).toContainEqual(sound);
  await errand.api.approvals.answerApproval({ id: corrupt.id, answer: Answer.ALLOW_ONCE });
  expect((await errand.approvalOf(corrupt.runId)).action).toEqual(corrupt.action);
});

test("a corrupt delivery holds up neither its channel nor the inbox", async () => {
  errand.model.script(say("Delivered."));
  const settings = { kind: { case: "webhook", value: { url: `${receiver.origin}/hook` } } };
  await errand.api.channels.addChannel({ name: "hook", settings });
  await errand.sql(
    `with notice as (
       insert into errand_messenger.notice (id, tenant, principal, content, created_at)
       select id, tenant, principal, ${garbage}, now() from errand_run_worker.notice limit 1 returning *)
     insert into errand_messenger.delivery (id, tenant, principal, notice_id, channel_id, last_error)
     select gen_random_uuid(), notice.tenant, notice.principal, notice.id, channel.id, ${garbage}
     from notice, errand_messenger.channel`,
  );
  const { id } = (await errand.runTask(await errand.addTask())).run;

  await expect.poll(() => receiver.got("hook").map(({ json }) => json.data.id)).toContain(id);
  expect((await errand.api.inbox.listNotices({})).notices.map((one) => one.id)).toContain(id);
});

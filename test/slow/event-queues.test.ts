// The local NATS keeps its queues in memory.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startErrandWithReceivers } from "#test/channels";
import { until } from "#test/errand";
import { say } from "#test/mock-model";
import { natsAs } from "#test/raw-events";

let errand;
let stage;
let hook;
beforeAll(async () => {
  stage = await startErrandWithReceivers();
  errand = stage.errand;
  hook = await stage.addChannel("webhook");
});
afterAll(() => stage.close());

const deliveredTasks = () => hook.got().map(({ json }) => json.data.taskId);

test("briefings arrive once each, though NATS is killed again and again while they are made", async () => {
  errand.model.answerWith(() => say("A briefing."));
  const ids = [];
  for (let round = 0; round < 4; round++) {
    const tasks = await Promise.all(Array.from({ length: 5 }, () => errand.addTask()));
    await Promise.all(tasks.map(({ id }) => errand.api.tasks.runTask({ task: id })));
    await errand.kill("nats");
    ids.push(...tasks.map(({ id }) => id));
  }

  await until(() => deliveredTasks().length >= ids.length, 90_000);
  expect(deliveredTasks().sort()).toEqual(ids.sort());
  expect(errand.model.requests).toHaveLength(ids.length);
}, 150_000);

test("while a consumer is away, its queue holds one copy of an event", async () => {
  const { pid } = (await errand.stack.status()).processes.find(({ name }) => name === "messenger");
  const nats = await natsAs(errand, "messenger");
  onTestFinished(() => nats.close());
  const { consumers } = await nats.jetstreamManager({ checkAPI: false });
  const look = () => consumers.info("notices-for-channels", "messenger");
  await until(async () => (await errand.sql("select from errand_run_worker.outbox")).length === 0);
  const before = hook.got().length;

  process.kill(pid, "SIGSTOP");
  try {
    await stage.brief("Worth the wait.");
    // The outbox has by then sent it again, after the minute in which NATS knows it for a copy.
    await sleep(100_000);
    const queue = await look();
    expect(queue.num_pending + queue.num_ack_pending).toBe(1);
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await until(async () => (await errand.sql("select from errand_run_worker.outbox")).length === 0);
  await until(() => hook.got().length > before);
  expect(hook.got()).toHaveLength(before + 1);
}, 200_000);

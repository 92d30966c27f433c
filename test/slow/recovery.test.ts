import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { serviceNames } from "#runtime/service-names";
import { addTestChannel } from "#test/channels";
import { cliPath, reasonOf, startErrand, until } from "#test/errand";
import { lastResult, say } from "#test/mock-model";
import { environmentOf, processesMentioning, processTree } from "#test/processes";
import { natsAs } from "#test/raw-events";
import { startHttpReceiver } from "#test/receivers";
import { freePort } from "../../deploy/errand/local/ports.ts";
import { databaseUrl } from "../../deploy/errand/local/postgres.ts";
import { scriptOrigin, siteOrigin } from "../../deploy/errand/sample-site/pages.ts";

let errand;
let receiver;
beforeAll(async () => {
  receiver = await startHttpReceiver();
  const ERRAND_PRIVATE_ORIGINS = [siteOrigin, scriptOrigin, receiver.origin].join();
  errand = await startErrand({
    environment: { ERRAND_PRIVATE_ORIGINS, ERRAND_TAKEOVER_SECONDS: "4" },
  });
});
afterAll(async () => {
  await errand.close();
  receiver.close();
});

const processOf = async (wanted) =>
  (await errand.stack.status()).processes.find(({ name }) => name === wanted);
const answering = () =>
  until(async () => (await reasonOf(errand.api.tasks.listTasks({}))) === "not refused");
const noticesOf = async (task) =>
  (await errand.api.inbox.listNotices({})).notices.filter(({ taskId }) => taskId === task.id);

async function statusAtEnd(id) {
  const look = async () => (await errand.api.tasks.getOccurrence({ id })).occurrence;
  await until(async () => (await look()).finishedAt);
  return (await look()).status;
}

async function lockTable(table, mode) {
  const client = new pg.Client(databaseUrl(errand.home, errand.info.ports.postgres, "admin"));
  await client.on("error", () => {}).connect();
  await client.query(`begin; lock ${table} in ${mode} mode`);
  const waiting = "select from pg_locks where relation = $1::regclass and not granted";
  return {
    untilWaitedFor: () => until(async () => (await errand.sql(waiting, [table]))[0]),
    release: () => client.end(),
  };
}

test("a run-worker killed in the middle of a run resumes from its checkpoint and gives one answer", async () => {
  const task = await errand.addTask({ site: await errand.addSignedInSite() });
  let killed;
  errand.model.script(async () => {
    killed ??= errand.kill("run-worker");
    await killed;
    return say("Three posts.");
  });
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;

  expect(await statusAtEnd(id)).toBe(OccurrenceStatus.SUCCEEDED);
  const [before, after, ...more] = errand.model.requests;
  expect(lastResult(before)).toContain("Ada Quill");
  expect(lastResult(after)).toBe(lastResult(before));
  expect(more).toEqual([]);
  expect(await noticesOf(task)).toMatchObject([
    { kind: NoticeKind.BRIEFING, body: expect.stringContaining("Three posts.") },
  ]);
  expect((await processOf("run-worker")).restarts).toBe(1);
});

test("a Chromium killed while it loads a task's entry page costs no briefing", async () => {
  const task = await errand.addTask({ site: await errand.addSignedInSite() });
  const { overrides, entry, app } = errand.sample;
  const ours = processTree((await processOf("browser")).pid);
  const chromium = processesMentioning("--remote-debugging-pipe").find(
    ({ pid, command }) => ours.includes(pid) && !command.includes("--type="),
  );
  overrides.set(entry.url, (request) => {
    overrides.delete(entry.url);
    process.kill(chromium.pid, "SIGKILL");
    return app.fetch(request);
  });
  errand.model.script(say("All read."));

  const { occurrence } = await errand.runTask(task);
  expect(overrides.has(entry.url)).toBe(false);
  expect(occurrence.failure).toBeUndefined();
  expect(lastResult(errand.model.requests[0])).toContain("Ada Quill");
});

test("a run whose lease lapses between its answer and its last write delivers that answer once", async () => {
  const hook = await addTestChannel(errand, receiver, "webhook");
  onTestFinished(() => errand.api.channels.removeChannel({ channel: hook.id }));
  errand.model.script(say("Only once."));
  const task = await errand.addTask();
  const notices = await lockTable("errand_run_worker.notice", "exclusive");
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  await notices.untilWaitedFor();
  await errand.kill("run-worker");
  await notices.release();
  await errand.sql(
    "update errand_run_worker.run set ready_at = now() where id = $1 and ready_at is not null",
    [id],
  );

  expect(await statusAtEnd(id)).toBe(OccurrenceStatus.SUCCEEDED);
  expect((await errand.findRun(id)).outcome.answer).toBe("Only once.");
  expect(await noticesOf(task)).toMatchObject([{ body: "Only once." }]);
  await hook.ending();
  expect(await hook.deliveries()).toMatchObject([{ state: DeliveryState.DELIVERED }]);
  expect(hook.got()).toMatchObject([{ json: { data: { text: "Only once." } } }]);
  expect(errand.model.requests).toHaveLength(1);
});

test("each due time has one occurrence, with two schedulers and one killed as it fires", async () => {
  errand.model.script(say("Fired."));
  const cadence = { kind: { case: "at", value: timestampFromMs(Date.now() + 3_600_000) } };
  const tasks = await Promise.all(Array.from({ length: 20 }, () => errand.addTask({ cadence })));
  const ids = tasks.map(({ id }) => id);
  const env = {
    ...environmentOf((await processOf("scheduler")).pid),
    ERRAND_LISTEN: `127.0.0.1:${await freePort()}`,
  };

  // The first scheduler is caught with its occurrences written and not yet committed.
  const outbox = await lockTable("errand_scheduler.outbox", "share");
  await errand.sql(
    "update errand_scheduler.task set next_due_at = date_trunc('second', now()) where id = any($1)",
    [ids],
  );
  await errand.addTask({ cadence });
  await until(
    async () =>
      (
        await errand.sql(
          "select from pg_stat_activity where wait_event_type = 'Lock' and query like '%insert into outbox%'",
        )
      )[0],
  );
  const replica = spawn(process.execPath, [join(dirname(cliPath), "scheduler.js")], { env });
  const exited = once(replica, "exit");
  onTestFinished(() => replica.kill("SIGKILL") && exited);
  expect(JSON.parse(await once(replica.stdout, "data"))).toMatchObject({ msg: "ready" });
  await errand.kill("scheduler");
  await outbox.release();

  const ledger = () =>
    errand.sql(
      "select task_id, status from errand_scheduler.occurrence where task_id = any($1) order by task_id",
      [ids],
    );
  await expect
    .poll(ledger)
    .toEqual(ids.toSorted().map((id) => ({ task_id: id, status: "succeeded" })));
  expect(errand.model.requests).toHaveLength(ids.length);
});

test("work completes after NATS loses its queue with an event in it", async () => {
  await answering();
  errand.model.script(say("Still here."));
  const task = await errand.addTask();
  const worker = await processOf("run-worker");
  process.kill(worker.pid, "SIGSTOP");
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  const nats = await natsAs(errand, "run-worker");
  const { consumers } = await nats.jetstreamManager({ checkAPI: false });
  await until(async () => {
    const queue = await consumers.info("occurrences", "run-worker");
    return queue.num_pending + queue.num_ack_pending > 0;
  });
  await nats.close();

  await Promise.all([errand.kill("nats"), errand.kill("run-worker")]);

  expect(await statusAtEnd(id)).toBe(OccurrenceStatus.SUCCEEDED);
  expect(errand.model.requests).toHaveLength(1);
});

test("the services outlive PostgreSQL and NATS, and a call that loses the database says so", async () => {
  const pids = async () =>
    Promise.all(serviceNames.map(async (name) => (await processOf(name)).pid));
  const before = await pids();
  const tokens = await lockTable("errand_gateway.token", "access exclusive");
  const caught = reasonOf(errand.api.tasks.listTasks({}));
  await tokens.untilWaitedFor();

  await Promise.all([errand.kill("postgres", "SIGQUIT"), errand.kill("nats", "SIGINT")]);
  expect(await caught).toBe("SERVICE_UNAVAILABLE");

  await answering();
  errand.model.script(say("Back."));
  expect((await errand.runTask(await errand.addTask())).run.outcome.answer).toBe("Back.");
  expect(await pids()).toEqual(before);
});

test("after NATS restarts, an event is taken at its first delivery", async () => {
  errand.model.script(say("At once."));
  await errand.runTask(await errand.addTask());
  await errand.kill("nats");
  const nats = await natsAs(errand, "run-worker");
  onTestFinished(() => nats.close());
  const { consumers } = await nats.jetstreamManager({ checkAPI: false });
  const look = () => consumers.info("occurrences", "run-worker").catch(() => undefined);
  const repeats = ({ delivered }) => delivered.consumer_seq - delivered.stream_seq;
  const before = await until(() => look().then((info) => info?.num_waiting > 0 && info));

  expect((await errand.runTask(await errand.addTask())).run.outcome.answer).toBe("At once.");
  expect(repeats(await look())).toBe(repeats(before));
});

test("after all that, no log holds a secret or a flood", () => {
  const { home } = errand;
  const secrets = readdirSync(home.path("secrets"))
    .filter((name) => name !== "tls")
    .map((name) => home.readSecret(name).trim())
    .concat(errand.model.environment.ANTHROPIC_API_KEY, "Brief me.");
  for (const name of [...serviceNames, "postgres", "nats", "migrate"]) {
    const log = errand.log(name);
    expect(
      secrets.filter((secret) => log.includes(secret)),
      name,
    ).toEqual([]);
    expect(log.split("\n").length, name).toBeLessThan(500);
  }
});

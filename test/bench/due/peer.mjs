// One peer in a process of its own. It is sent its schedules, and answers when it has saved them.
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";

const [{ peer, folder, url, modelUrl, schedules }] = await once(process, "message");
const load = (name) => import(createRequire(join(folder, "index.js")).resolve(name));

const { default: pg } = await load("pg");
const answers = new pg.Pool({ connectionString: url });
await answers.query("create table public.answer (id uuid primary key, text text not null)");

/** The least that a streamed call takes: no SDK, and no check of what comes back. */
async function askModel(prompt) {
  const messages = [{ role: "user", content: prompt }];
  const response = await fetch(`${modelUrl}/messages`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "instant", max_tokens: 8192, stream: true, messages }),
  });
  const events = [...(await response.text()).matchAll(/^data: (.*)$/gm)];
  return events.map(([, json]) => JSON.parse(json).delta?.text ?? "").join("");
}

async function store(text) {
  await answers.query("insert into public.answer values (gen_random_uuid(), $1)", [text]);
}

const job = async ({ prompt }) => store(await askModel(prompt));

/** Works through the items, so many at a time. */
function inLanes(lanes, items, work) {
  const left = items.entries();
  return Promise.all(
    Array.from({ length: lanes }, async () => {
      for (const [index, item] of left) await work(item, index);
    }),
  );
}

const peers = {
  /** With the settings of its performance page. */
  async "graphile-worker"() {
    const { run, parseCronItems, Logger } = await load("graphile-worker");
    const items = schedules.map(({ cron, prompt }, id) => ({
      task: "due",
      match: cron,
      payload: { prompt },
      identifier: `${id}`,
    }));
    const batching = { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
    await run({
      connectionString: url,
      logger: new Logger(() => () => {}),
      taskList: { due: job },
      parsedCronItems: parseCronItems(items),
      preset: { worker: { concurrentJobs: 24, maxPoolSize: 25, ...batching } },
    });
  },

  /** Looks at its schedules as often as it allows, is woken by NOTIFY, and fetches large batches without a pause. */
  async "pg-boss"() {
    const { PgBoss } = await load("pg-boss");
    const saving = await new PgBoss({ connectionString: url, schedule: false }).start();
    await saving.createQueue("due", { notify: true });
    await inLanes(10, schedules, ({ cron, timeZone, prompt }, id) =>
      saving.schedule("due", cron, { prompt }, { key: `${id}`, tz: timeZone, precision: "second" }),
    );
    await saving.stop();
    const options = { connectionString: url, useListenNotify: true, cronMonitorIntervalSeconds: 1 };
    const boss = await new PgBoss(options).on("error", console.error).start();
    const fetching = { batchSize: 1000, burstWhenBatchFull: true, pollingIntervalSeconds: 0.5 };
    await boss.work("due", { ...fetching, notifyPollingIntervalSeconds: 0.5 }, async (jobs) => {
      await inLanes(32, jobs, ({ data }) => job(data));
    });
  },

  /** With a larger pool, and a queue that it polls ten times as often. */
  async DBOS() {
    const { DBOS } = await load("@dbos-inc/dbos-sdk");
    const workflowFn = DBOS.registerWorkflow(
      async (_dueAt, prompt) => {
        const text = await DBOS.runStep(() => askModel(prompt), { name: "ask" });
        await DBOS.runStep(() => store(text), { name: "store" });
      },
      { name: "due" },
    );
    DBOS.setConfig({
      name: "bench",
      systemDatabaseUrl: url,
      systemDatabasePoolSize: 25,
      logLevel: "error",
      runAdminServer: false,
    });
    await DBOS.launch();
    await DBOS.registerQueue("due", { minPollingIntervalMs: 100 });
    await DBOS.applySchedules(
      schedules.map(({ cron, timeZone, prompt }, id) => ({
        context: prompt,
        scheduleName: `${id}`,
        workflowFn,
        schedule: cron,
        cronTimezone: timeZone,
        queueName: "due",
      })),
    );
  },
};

await peers[peer]();
// As is done for Errand's tasks.
await answers.query("vacuum analyze");
await answers.query("checkpoint");
process.send("ready");

// One peer in a process of its own. It is sent its schedules, and answers when its last handler has started.
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";

const [{ peer, folder, url, schedules }] = await once(process, "message");
const load = (name) => import(createRequire(join(folder, "index.js")).resolve(name));

let started = 0;
function start(count) {
  started += count;
  if (started === schedules.length) process.send({ lastAt: Date.now() });
}

const peers = {
  /** With the settings of its performance page. */
  async "graphile-worker"() {
    const { run, parseCronItems, Logger } = await load("graphile-worker");
    const items = schedules.map(({ cron }, id) => ({
      task: "due",
      match: cron,
      identifier: `${id}`,
    }));
    const batching = { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
    await run({
      connectionString: url,
      logger: new Logger(() => () => {}),
      taskList: { due: () => start(1) },
      parsedCronItems: parseCronItems(items),
      preset: { worker: { concurrentJobs: 24, maxPoolSize: 25, ...batching } },
    });
  },

  /** Looks at its schedules as often as it allows, is woken by NOTIFY, and fetches large batches without a pause. */
  async "pg-boss"() {
    const { PgBoss } = await load("pg-boss");
    const saving = await new PgBoss({ connectionString: url, schedule: false }).start();
    await saving.createQueue("due", { notify: true });
    for (const [id, { cron, timeZone }] of schedules.entries())
      await saving.schedule("due", cron, {}, { key: `${id}`, tz: timeZone });
    await saving.stop();
    const options = { connectionString: url, useListenNotify: true, cronMonitorIntervalSeconds: 1 };
    const boss = await new PgBoss(options).on("error", console.error).start();
    const fetching = { batchSize: 1000, burstWhenBatchFull: true, pollingIntervalSeconds: 0.5 };
    await boss.work("due", { ...fetching, notifyPollingIntervalSeconds: 0.5 }, async (jobs) =>
      start(jobs.length),
    );
  },

  /** With a larger pool, and a queue that it polls ten times as often. */
  async DBOS() {
    const { DBOS } = await load("@dbos-inc/dbos-sdk");
    const workflowFn = DBOS.registerWorkflow(async () => start(1), { name: "due" });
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
      schedules.map(({ cron, timeZone }, id) => ({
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
process.send({ readyAt: Date.now() });

// Three other schedulers, each on a new PostgreSQL with the settings of Errand's.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Home } from "#cli/home";
import { startPostgres } from "#test/prepared-home";
import { databaseUrl } from "../../../deploy/errand/local/postgres.ts";
import { installPeers } from "../install-peers.ts";
import { cronsDueAt } from "./crons.ts";
import { answer } from "./instant-model.ts";
import { promptOf } from "./tasks.ts";
import { timeRound } from "./time-round.ts";

const pinned = ["pg-boss@12.40.0", "graphile-worker@0.18.0", "@dbos-inc/dbos-sdk@5.3.0"];
/** For a peer to start. A busy machine needs more. */
const startMs = Number(process.env.BENCH_START_MS ?? 6000);

/** How long each needs to save a schedule, the finest time that its crons name, and a row for each job that it has queued. */
const peers = {
  // Its crons have no zone. It deletes a job that is done, but marks the cron in the statement that adds it.
  "graphile-worker": {
    saveMs: 0.3,
    stepMs: 60_000,
    zones: ["UTC"],
    queued: "graphile_worker._private_known_crontabs where last_execution is not null",
  },
  // It delays a firing at random by up to a tenth of the time that it waited, so it gets little notice.
  DBOS: { saveMs: 2, stepMs: 1000, queued: "dbos.workflow_status" },
  "pg-boss": { saveMs: 1, stepMs: 1000, queued: "pgboss.job where name = 'due'" },
};

export async function timePeer(peer, model, count) {
  const folder = await installPeers(pinned);
  const home = new Home(mkdtempSync(join(tmpdir(), "errand-peer-")));
  const { port, stop } = await startPostgres(home);
  const child = fork(new URL("peer.mjs", import.meta.url), { execArgv: [] });
  const exited = once(child, "exit");
  try {
    const { dueAt, schedules } = schedulesFor(peers[peer], count);
    const url = databaseUrl(home, port, "admin");
    child.send({ peer, folder, url, modelUrl: model.url, schedules });
    const isReady = await Promise.race([once(child, "message"), exited.then(() => false)]);
    if (!isReady) throw new Error(`${peer} stopped.`);
    const postgres = Number.parseInt(
      readFileSync(home.path("postgres/postmaster.pid"), "utf8"),
      10,
    );
    const { queued } = peers[peer];
    const stored = `public.answer where text = '${answer}'`;
    return await timeRound({
      home,
      port,
      pids: [child.pid, postgres],
      dueAt,
      count,
      queued,
      stored,
    });
  } finally {
    child.kill("SIGKILL");
    await exited;
    await stop();
    rmSync(home.root, { recursive: true, force: true });
  }
}

function schedulesFor({ saveMs, stepMs, zones }, count) {
  const dueAt = new Date(Math.ceil((Date.now() + startMs + count * saveMs) / stepMs) * stepMs);
  const second = stepMs === 1000 ? `${dueAt.getSeconds()} ` : "";
  const schedules = cronsDueAt(dueAt, count, zones).map(({ cron, timeZone }, index) => ({
    cron: second + cron,
    timeZone,
    prompt: promptOf(index),
  }));
  return { dueAt, schedules };
}

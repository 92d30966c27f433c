import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect } from "#api/connect";
import { Home } from "#cli/home";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { runCli, until } from "#test/errand";
import { startHttpReceiver } from "#test/receivers";
import { mountSmallDisks } from "#test/small-disk";
import { databaseUrl } from "../../deploy/errand/local/postgres.ts";

const scratch = mkdtempSync(join(tmpdir(), "errand-test-"));
const [disk, TMPDIR] = [join(scratch, "disk"), join(scratch, "tmp")];
const ERRAND_HOME = join(disk, "home");
let disks;
let receiver;
let home;
let api;

const errand = (...parameters) =>
  runCli(parameters, {
    env: { ERRAND_HOME, TMPDIR, ERRAND_PRIVATE_ORIGINS: receiver.origin },
    enter: disks.enter,
  });
const finding = async (name) =>
  (await errand("doctor", "--json")).json.findings.find(({ check }) => check === name);
const letters = () => receiver.got("hook").map(({ body }) => body);
const nthLetter = (count) => until(() => letters()[count - 1]);
const runInfo = () => JSON.parse(readFileSync(home.runFile, "utf8"));

/** Fills the disk again whenever Errand gives room up, as a runaway program would. */
async function whileFull(work) {
  disks.fill(disk);
  const timer = setInterval(() => disks.fill(disk), 5);
  await work().finally(() => clearInterval(timer));
}

beforeAll(async () => {
  disks = await mountSmallDisks({ [disk]: 200, [TMPDIR]: 40 });
  receiver = await startHttpReceiver();
  home = new Home(disks.outside(ERRAND_HOME));
  const { url } = (await errand("up", "--detach", "--port=0", "--json")).json;
  api = connect({ url, token: home.readSecret("owner-token") });
  const settings = { kind: { case: "webhook", value: { url: `${receiver.origin}/hook` } } };
  await api.channels.addChannel({ name: "hook", settings });
});

afterAll(async () => {
  await errand("down");
  receiver.close();
  disks.close();
  rmSync(scratch, { recursive: true, force: true });
});

test("a disk that fills at one stroke is still told of, and so is its end", async () => {
  disks.fill(disk);
  expect(await nthLetter(1)).toMatch(/Errand's disk is (nearly )?full/);
  disks.free(disk);
  expect(await nthLetter(2)).toContain("Errand's disk has room");
  await until(() => existsSync(home.path("reserve")));
});

test("the temporary folder is watched too", async () => {
  disks.fill(TMPDIR);
  expect(await nthLetter(3)).toContain("The temporary folder is full");
  expect(await errand("status")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(TMPDIR),
  });
  expect(await finding("disk")).toMatchObject({
    state: "problem",
    message: expect.stringContaining(TMPDIR),
  });
  disks.free(TMPDIR);
  expect(await nthLetter(4)).toContain("The temporary folder has room");
});

test("a disk that runs low is told of once, kills no service when full, and is blamed for a missed time", async () => {
  const every = { kind: { case: "every", value: { seconds: 3600n } } };
  const definition = { name: "hourly", instruction: "Say hello.", cadence: every };
  const { task } = await api.tasks.createTask({ definition });
  disks.fill(disk, 40);
  expect(await nthLetter(5)).toContain("Errand's disk is nearly full");
  expect((await errand("status")).stdout).toContain("is nearly full");

  await whileFull(async () => {
    await until(() => !existsSync(home.path("reserve")));
    // Each refusal is logged, and enough of them reach the end of the log's last block.
    for (let count = 0; count < 100; count++) {
      const definition = { name: `filler-${count}`, instruction: "Say hello." };
      await api.tasks.createTask({ definition }).catch(() => {});
    }
    await api.tasks.runTask({ task: task.id }).catch(() => {});
    expect((await errand("status")).stdout).toMatch(/Errand's disk .* is full/);
    expect((await finding("disk")).state).toBe("problem");
  });
  disks.free(disk);
  await until(() => letters().filter((body) => body.includes("Errand's disk has room"))[1]);

  const db = new pg.Client(databaseUrl(home, runInfo().ports.postgres, "admin"));
  await db.connect();
  await until(async () => {
    const { occurrences } = await api.tasks.listOccurrences({ task: task.id });
    return occurrences.every(({ finishedAt }) => finishedAt);
  });
  await db.query(
    "update errand_scheduler.task set next_due_at = now() - interval '90 minutes' where id = $1",
    [task.id],
  );
  await db.end();
  const missed = await until(() => letters().find((body) => body.includes("DUE_TIME_MISSED")));
  expect(missed).toContain("A due time passed while Errand's disk was full.");
  await expect
    .poll(async () => (await api.tasks.listOccurrences({ task: task.id })).occurrences[0].status)
    .toBe(OccurrenceStatus.SUCCEEDED);

  expect(letters().filter((body) => body.includes("DISK_FULL"))).toHaveLength(3);
  const { processes } = (await errand("status", "--json")).json;
  expect(processes.filter(({ name, restarts }) => name !== "postgres" && restarts > 0)).toEqual([]);
});

test("a PostgreSQL that stops for want of room comes back by itself, and tasks run", async () => {
  const db = new pg.Client(databaseUrl(home, runInfo().ports.postgres, "admin"));
  db.on("error", () => {});
  await db.connect();
  await whileFull(async () => {
    await until(() => !existsSync(home.path("reserve")));
    // Each round needs a new file for PostgreSQL's log, and it stops when it cannot have one.
    const round = "select pg_logical_emit_message(true, 'any', 'text'), pg_switch_wal()";
    await until(() =>
      db.query(round).then(
        () => false,
        () => true,
      ),
    );
    await until(async () => (await errand("status")).stdout.match(/postgres +down/));
  });
  disks.free(disk);

  const { occurrence } = await until(() =>
    api.tasks.runTask({ task: "hourly" }).catch(() => false),
  );
  await expect
    .poll(async () => (await api.tasks.getOccurrence({ id: occurrence.id })).occurrence.status)
    .toBe(OccurrenceStatus.SUCCEEDED);
});

test("a start on a full disk says so, and the next one works", async () => {
  await errand("down");
  await whileFull(async () => {
    rmSync(home.path("reserve"), { force: true });
    disks.fill(disk);
    expect((await errand("up", "--detach", "--json")).json.error.reason).toBe("DISK_FULL");
  });
  disks.free(disk);
  expect((await errand("up", "--detach")).code).toBe(0);
  expect((await errand("task", "list")).stdout).toContain("hourly");
});

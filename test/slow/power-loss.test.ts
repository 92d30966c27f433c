import { execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Home } from "#cli/home";
import { signalProcess } from "#cli/processes";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { listen } from "#runtime/listen";
import { prepareErrand, runCli, until } from "#test/errand";
import { say } from "#test/mock-model";
import { startPostgres } from "#test/prepared-home";
import { processTree } from "#test/processes";
import { scratchFolder } from "#test/scratch-folder";
import { writePrivate } from "../../deploy/errand/local/prepare-home.ts";

const TMPDIR = mkdtempSync(join(tmpdir(), "errand-test-"));
let errand;
let home;
let task;

beforeAll(async () => {
  errand = await prepareErrand();
  home = errand.home;
});
afterAll(async () => {
  await errand.cli("down");
  await errand.close();
  rmSync(TMPDIR, { recursive: true, force: true });
});

async function up() {
  const settings = { ...errand.sample.environment, ...errand.model.environment };
  const env = { ...settings, TMPDIR, ERRAND_HOME: home.root };
  const { json } = await runCli(["up", "--detach", "--port=0", "--json"], { env });
  if (!json.error) errand.api = errand.apiFor(home.readSecret("owner-token"));
  return json;
}

/** Every process is frozen before any is killed, so that none can clean up after another. */
async function cutPower() {
  const all = processTree(errand.info.pid);
  for (const signal of ["SIGSTOP", "SIGKILL"]) for (const pid of all) signalProcess(pid, signal);
  await until(async () => (await errand.cli("status")).code === 1);
}

async function expectTaskToRun() {
  errand.model.script(say("Back."));
  expect((await errand.runTask(task)).occurrence.status).toBe(OccurrenceStatus.SUCCEEDED);
}

test("with every file empty that can be made again, up starts and clears its own leftovers", async () => {
  await up();
  await errand.addSignedInSite("x");
  task = await errand.addTask();
  await cutPower();
  const leftovers = readdirSync(TMPDIR);
  expect(leftovers).not.toEqual([]);
  const others = ["errand-chromium-0a1b2c3dAbCdEf", "notes"];
  for (const name of others) mkdirSync(join(TMPDIR, name));
  const secrets = readdirSync(home.path("secrets"), { recursive: true })
    .filter((name) => !/-key$|^tls(\/[\w-]+)?$/.test(name))
    .map((name) => join("secrets", name));
  const files = [
    "run.json",
    "port",
    "reserve",
    "last-full",
    "postgres/postmaster.pid",
    "postgres/postmaster.opts",
  ];
  for (const file of [...files, ...secrets]) writeFileSync(home.path(file), "");
  // The machine has no battery for its clock, and boots into the past.
  utimesSync(home.path("lock"), new Date(), new Date(Date.now() + 86_400_000));

  expect((await errand.cli("task", "list", "--json")).json.error.reason).toBe("NOT_RUNNING");
  expect((await up()).error).toBeUndefined();
  expect(readdirSync(TMPDIR).sort()).toEqual(others);
  expect((await errand.api.sites.readSite({ site: "x", items: 1 })).text).toContain("Ada_Quill");
  await expectTaskToRun();
});

test("ids and ports that strangers now hold get no signal and no token", async () => {
  await cutPower();
  // PostgreSQL heeds only a process of its own user.
  const stranger = spawn("sleep", ["600"], process.getuid() === 0 ? { uid: 65534 } : {});
  const heard = [];
  const server = createServer(({ headers }, response) => {
    heard.push(headers.authorization);
    response.end("{}");
  });
  onTestFinished(() => [stranger.kill(), server.close()]);
  const url = `http://127.0.0.1:${await listen(server)}`;
  const lockFile = home.path("postgres/postmaster.pid");
  writeFileSync(lockFile, readFileSync(lockFile, "utf8").replace(/^\d+/, String(stranger.pid)));
  const last = JSON.parse(readFileSync(home.runFile, "utf8"));
  writePrivate(home.runFile, JSON.stringify({ ...last, pid: stranger.pid, url }));
  writePrivate(home.controlFile, `${url}/stale`);

  expect((await errand.cli("task", "list", "--json")).json.error.reason).toBe("NOT_RUNNING");
  expect((await errand.cli("down", "--json")).json).toEqual({ wasRunning: false });
  expect((await up()).error).toBeUndefined();
  await expectTaskToRun();
  expect(heard.filter(Boolean)).toEqual([]);
  expect([stranger.exitCode, stranger.signalCode]).toEqual([null, null]);
});

test("a copy of a running home does not take the original for itself", async () => {
  const copy = new Home(scratchFolder());
  execFileSync("cp", ["-Rp", home.runFile, home.path("secrets"), copy.root]);
  const env = { ERRAND_HOME: copy.root };

  expect((await runCli(["task", "list", "--json"], { env })).json.error.reason).toBe("NOT_RUNNING");
  expect((await runCli(["down", "--json"], { env })).json).toEqual({ wasRunning: false });
  expect((await errand.cli("status")).code).toBe(0);
});

test("a PostgreSQL that still runs is left alone, and gets no rival, whatever its lock says", async () => {
  await errand.cli("down");
  const postgres = await startPostgres(home);
  onTestFinished(postgres.stop);
  const lockFile = home.path("postgres/postmaster.pid");
  const [pid] = readFileSync(lockFile, "utf8").split("\n");
  writeFileSync(lockFile, "");

  expect((await up()).error).toMatchObject({
    reason: "ALREADY_RUNNING",
    message: expect.stringContaining(`process ${pid}`),
  });
  expect(signalProcess(Number(pid), 0)).toBe(true);
  expect(existsSync(lockFile)).toBe(true);
});

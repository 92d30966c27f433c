import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { listen } from "#runtime/listen";
import { runCli, startErrand, until } from "#test/errand";
import { scratchFolder } from "#test/scratch-folder";

const beats = [];
let answer = 200;
const monitor = createServer(({ url, headers }, response) => {
  beats.push({ url, authorization: headers.authorization });
  response.writeHead(answer).end();
});
let errand;

beforeAll(async () => {
  const ERRAND_HEARTBEAT_URL = `http://me:hush-word@127.0.0.1:${await listen(monitor)}/hush-path`;
  errand = await startErrand({
    environment: { ERRAND_HEARTBEAT_URL, ERRAND_HEARTBEAT_SECONDS: "1" },
  });
});
afterAll(async () => {
  await errand.close();
  monitor.close();
});

async function nextBeat() {
  const count = beats.length;
  await until(() => beats.length > count);
}

const heldBack = () => errand.log("gateway").match(/.*the heartbeat is held back/g) ?? [];

/** Breaks something just after a beat, and finds none more by the time that the gateway has noticed. */
async function expectSilence(breakIt, services) {
  await nextBeat();
  const [count, lines] = [beats.length, heldBack().length];
  await breakIt();
  expect(await until(() => heldBack()[lines])).toContain(`"services":${JSON.stringify(services)}`);
  expect(beats).toHaveLength(count);
}

test("the URL is called as it was given", async () => {
  await nextBeat();
  expect(beats[0]).toEqual({ url: "/hush-path", authorization: `Basic ${btoa("me:hush-word")}` });
});

test.each([
  ["browser", ["browser"]],
  ["nats", ["scheduler", "consent", "run-worker", "browser", "messenger"]],
])("it is not called while %s is frozen, and is again afterwards", async (name, services) => {
  const { pid } = (await errand.stack.status()).processes.find((one) => one.name === name);
  onTestFinished(() => process.kill(pid, "SIGCONT"));
  await expectSilence(() => process.kill(pid, "SIGSTOP"), services);
  process.kill(pid, "SIGCONT");
  await nextBeat();
});

test("nor while an event has long gone unheard", async () => {
  const stuck = `insert into errand_consent.outbox (id, topic, payload, created_at, resend_at)
    values (gen_random_uuid(), 'waits', '', now() - interval '1 hour', now() + interval '30 seconds')`;
  await expectSilence(() => errand.sql(stuck), ["consent"]);
  await errand.sql("delete from errand_consent.outbox");
  await nextBeat();
});

test("a monitor's refusal is logged, and nothing shows the URL", async () => {
  answer = 404;
  await until(() => errand.log("gateway").includes("the monitor answered 404"));
  const env = { ERRAND_HOME: scratchFolder(), ERRAND_HEARTBEAT_URL: "ftp://hush" };
  const refused = await runCli(["doctor"], { env });
  expect(refused.stdout).toContain("Correct ERRAND_HEARTBEAT_URL");

  const logs = readdirSync(errand.home.path("logs")).map((name) =>
    readFileSync(errand.home.path("logs", name), "utf8"),
  );
  const shown = [refused, await errand.cli("status", "--json"), await errand.cli("doctor")];
  expect(JSON.stringify([logs, shown])).not.toContain("hush");
});

import { spawn } from "node:child_process";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectAsAdmin } from "../../deploy/errand/local/postgres.ts";
import { check, shortfalls } from "../faults/check.ts";
import { FaultRun } from "../faults/fault-run.ts";
import { planFaults } from "../faults/plan.ts";
import { upsetClock } from "../faults/upset-clock.ts";

/** Every process, and every kind but silence, which takes half a minute to be noticed. */
const deck = [
  "kill run-worker",
  "kill consent",
  "kill chromium",
  "kill postgres",
  "freeze scheduler",
  "freeze browser",
  "restart gateway",
  "wipe nats",
  "fill disk",
  "cut postgres",
  "stall model",
  "break model",
];
const size = { deck, faults: deck.length, occurrences: 60, onSite: 4, chores: 4 };

const run = new FaultRun();
beforeAll(() => run.start());
afterAll(() => run.close());

test("nothing is lost, doubled or stuck when things die", { timeout: 300_000 }, async () => {
  await run.storm(planFaults({ seed: 1, count: deck.length, deck, longShare: 0 }), size);
  const facts = { ...(await run.settle(120_000)), signIns: await run.trySignIns() };
  expect([...check(facts), ...shortfalls(facts, size)]).toEqual([]);
});

test("nor when the clock leaps ahead and steps back", { timeout: 300_000 }, async () => {
  await upsetClock(run);
  expect(check(await run.settle(120_000))).toEqual([]);
});

test("the checker finds each fault that is planted afterwards, and no other", async () => {
  const { home, sample } = run.errand;
  const { messages, clicks, briefings } = await run.collect();
  const unanswered = briefings
    .map(({ occurrenceId }) => occurrenceId)
    .filter((id) => !messages.some(({ conversationId }) => conversationId === id));
  const db = await connectAsAdmin(home, run.cluster.ports.postgres);
  await db.query(`
    delete from errand_run_worker.notice where id = '${unanswered[0]}';
    update errand_scheduler.occurrence set status = 'started' where id = '${unanswered[1]}';
    update errand_scheduler.occurrence set due_at = now() where id = '${unanswered[2]}';
    delete from errand_run_worker.run where id = '${messages.find(({ follows }) => !follows).runId}';
    update errand_browser.profile set sealed_state = null, key_id = null where name = 'cat'`);
  await db.end();
  const headers = { cookie: `auth_token=${sample.world.signIn(clicks[0].viewer)}` };
  for (const click of [clicks[0], { control: "like", label: "Like", path: "/home" }]) {
    const request = { method: "POST", headers, body: JSON.stringify(click) };
    await sample.app.request("https://x.com/i/api/click", request);
  }
  const stray = spawn("sleep", ["600"], { cwd: home.root });
  onTestFinished(() => void stray.kill());

  const facts = { ...(await run.collect()), signIns: await run.trySignIns() };
  const findings = check({ ...facts, processes: await run.stop(1) });
  expect(findings.map(({ broken }) => broken).sort()).toEqual([
    "briefing lost",
    "click without authority",
    "due time invented",
    "due time lost",
    "message lost",
    "process left",
    "run stuck",
    "second click",
    "sign-in lost",
  ]);
});

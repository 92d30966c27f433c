import { afterAll, beforeAll, expect, test } from "vitest";
import { startErrand, until } from "#test/errand";
import { say } from "#test/mock-model";

const slots = 4;

let errand;
beforeAll(async () => {
  errand = await startErrand({
    environment: { ERRAND_RUN_SLOTS: String(slots), ERRAND_TAKEOVER_SECONDS: "3" },
  });
  await errand.api.models.setDefaults({ dailyCostCapUsd: 1000 });
});
afterAll(() => errand.close());

/** The model answers "Slow." only once the returned function is called, and all else at once. */
function holdSlowRuns() {
  let release;
  const gate = new Promise((resolve) => (release = resolve));
  errand.model.answerWith(async ({ messages }) => {
    if (messages.at(-1).content.includes("Slow.")) await gate;
    return say("Done.");
  });
  return release;
}

async function startTask(instruction, api = errand.api) {
  const task = await errand.addTask({ instruction }, api);
  return (await api.tasks.runTask({ task: task.id })).occurrence.id;
}

const startMessage = async (text, api = errand.api) =>
  (await api.conversations.sendMessage({ text })).runId;

const times = (count, work) => Promise.all(Array.from({ length: count }, work));

test("while one owner's runs hold every slot of both kinds, other tenants and principals are served", async () => {
  const release = holdSlowRuns();
  const slow = [
    ...(await times(slots * 2, () => startTask("Slow."))),
    ...(await times(slots * 2, () => startMessage("Slow."))),
  ];
  await until(() => errand.model.requests.length === slots * 2);

  for (const other of [{ tenant: "next-door" }, { principal: "partner" }]) {
    errand.setPrincipal(other);
    const api = await errand.apiAs(other);
    for (const start of [startTask, startMessage])
      expect((await errand.endOf(await start("Quick.", api), api)).outcome.answer).toBe("Done.");
  }
  expect(errand.model.requests).toHaveLength(slots * 2 + 4);

  release();
  for (const id of slow) expect((await errand.endOf(id)).outcome.answer).toBe("Done.");
});

test("a run-worker that stalls past its leases goes on with its runs, and repeats no model call", async () => {
  const release = holdSlowRuns();
  const ids = await times(slots / 2, () => startTask("Slow."));
  await until(() => errand.model.requests.length === ids.length);
  // Renewals are made to change nothing, so the leases stay lapsed for as long as the test needs.
  await errand.sql(`
    create function errand_run_worker.lapse() returns trigger language plpgsql as
      $$ begin new.ready_at = now() - interval '1 second'; return new; end $$;
    create trigger lapse before update on errand_run_worker.run for each row
      when (old.status = 'running' and new.status = 'running' and old.seed ->> 'prompt' = 'Slow.')
      execute function errand_run_worker.lapse()`);
  const lapsed = "select from errand_run_worker.run where id = any($1) and ready_at < now()";
  await until(async () => (await errand.sql(lapsed, [ids])).length === ids.length);

  // It is behind them in the queue, so they have been passed over by the time that it ends.
  await errand.endOf(await startTask("Quick."));
  await errand.sql("drop function errand_run_worker.lapse cascade");
  release();
  for (const id of ids) expect((await errand.endOf(id)).outcome.answer).toBe("Done.");
  expect(errand.model.requests).toHaveLength(ids.length + 1);
});

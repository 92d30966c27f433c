// The rounds behind `burst` and `runs`. Each starts its side afresh, so that no code is warm. Linux only.
import { until } from "#test/errand";
import { answer, startInstantModel } from "./instant-model.ts";
import { timePeer } from "./peers.ts";
import { soon, storeDue, withTenants } from "./tasks.ts";
import { timeRound } from "./time-round.ts";

export const count = Number(process.env.BENCH_DUE ?? 10_000);
const rounds = Number(process.env.BENCH_ROUNDS ?? 3);
const tenants = Number(process.env.BENCH_TENANTS ?? 1);
const sides = process.env.BENCH_SIDES?.split(",");

/** graphile-worker's crons name whole minutes, and a round of pg-boss fits in the wait for the next. */
const pairs = [
  ["Errand", "DBOS"],
  ["graphile-worker", "pg-boss"],
];

let measured;

/** Each side's rounds, by its name. */
export function roundsOfEach() {
  measured ??= measure();
  return measured;
}

async function measure() {
  const results = {};
  for (const side of pairs.flatMap((pair) => Array(rounds).fill(pair).flat())) {
    if (sides && !sides.includes(side)) continue;
    const model = await startInstantModel();
    const timing = side === "Errand" ? timeErrand(model) : timePeer(side, model, count);
    const round = await timing.finally(model.close);
    if (model.calls() !== count) throw new Error(`${side} made ${model.calls()} model calls.`);
    console.log(`${side}: queued after ${round.queuedMs} ms, stored after ${round.storedMs} ms`);
    results[side] = [...(results[side] ?? []), round];
  }
  return results;
}

/** With the settings that ship, except that the daily cost cap would not pay for so many calls. */
function timeErrand(model) {
  async function time(errand) {
    await errand.api.models.setDefaults({ dailyCostCapUsd: 1000 });
    const dueAt = soon(count);
    await storeDue(errand, { count, tenants, dueAt });
    const { processes } = await errand.stack.status();
    const round = await timeRound({
      home: errand.home,
      port: errand.info.ports.postgres,
      pids: processes.map(({ pid }) => pid),
      dueAt,
      count,
      queued: "errand_run_worker.run",
      stored: `errand_run_worker.notice where body = '${answer}'`,
    });
    const succeeded = "select from errand_scheduler.occurrence where status = 'succeeded'";
    await until(async () => (await errand.sql(succeeded)).length === count);
    return round;
  }
  return withTenants(tenants, time, { ANTHROPIC_BASE_URL: model.url });
}

import { setTimeout as sleep } from "node:timers/promises";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { until } from "#test/errand";
import { createStriker } from "./strike.ts";

const hour = 3_600_000;
const year = 365 * 24 * hour;

/**
 * Sets the clock years ahead for a moment, and then an hour back. Each time replicas die, so that their
 * successors start, and sweep, under the wrong clock. It rejects unless tasks that fall due afterwards
 * run within a minute; the checker then shows what else was erased or doubled.
 *
 * It needs a lull, since a leap ahead ends the runs under way as expired, just as a long sleep does.
 */
export async function upsetClock(run, report = (_line) => {}) {
  const { owner, cluster } = run;
  const { clock } = cluster;
  const strike = createStriker(run);
  const killSome = () =>
    Promise.all(
      ["scheduler", "run-worker", "consent", "messenger"].map((name) =>
        strike({ name: `kill ${name}`, pick: 0 }),
      ),
    );
  const addTasks = (inMs) =>
    Promise.all([0, 1, 2, 3].map((n) => owner.addOneOff(() => clock.now() + inMs + n * 1000)));
  const historyOf = async (task) =>
    (await owner.ask((api) => api.tasks.listOccurrences({ task }))).occurrences;
  const untilAll = (tasks, status, withinMs) =>
    until(async () => {
      const histories = await Promise.all(tasks.map(historyOf));
      return histories.every(([latest]) => latest?.status === status);
    }, withinMs);

  const overtaken = await addTasks(20_000);
  report("clock years ahead");
  clock.set(5 * year);
  await untilAll(overtaken, OccurrenceStatus.MISSED, 60_000);
  await killSome();
  report("clock right again");
  clock.set(0);
  await untilAll(overtaken, OccurrenceStatus.SUCCEEDED, 80_000);

  report("clock an hour back");
  clock.set(-hour);
  await Promise.all([killSome(), sleep(3000)]);
  await untilAll(await addTasks(5000), OccurrenceStatus.SUCCEEDED, 70_000);
  clock.set(0);
  await sleep(3000);
}

// Many schedules due at one moment, until each is committed to a queue, in Errand and three other schedulers.
// The rounds are those of `runs`: name both benchmarks in one command, and they are run once.
import { count, roundsOfEach } from "./due/rounds.ts";
import { percentile } from "./measure.ts";

const rows = Object.entries(await roundsOfEach()).map(([side, rounds]) => {
  const times = rounds.map(({ queuedMs }) => queuedMs);
  return [side, { "median, ms": percentile(times, 0.5), "each round": times.join(" ") }];
});
console.log(`${count} due, until each is durably queued`);
console.table(Object.fromEntries(rows));

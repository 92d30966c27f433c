// Many schedules due at one moment, until each has called an instant model and its answer is committed, in
// Errand and three other schedulers. DBOS does that as a durable workflow of two steps, and the others as a plain job.
import { count, roundsOfEach } from "./due/rounds.ts";
import { percentile } from "./measure.ts";

const rows = Object.entries(await roundsOfEach()).map(([side, rounds]) => {
  const rates = rounds.map(({ storedMs }) => Math.round((count * 1000) / storedMs));
  const cpu = rounds.map(({ cpuSeconds }) => (cpuSeconds * 1000) / count);
  const row = {
    "median, each second": percentile(rates, 0.5),
    "each round": rates.join(" "),
    "CPU for each, with the database's, ms": Number(percentile(cpu, 0.5).toFixed(2)),
  };
  return [side, row];
});
console.log(`${count} due, until each result is stored`);
console.table(Object.fromEntries(rows));

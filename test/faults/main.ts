// The seeded fault run: `npm run test:faults -- --seed 7 --faults 60 --occurrences 500`.

import { randomInt } from "node:crypto";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { check, shortfalls, tally } from "./check.ts";
import { FaultRun } from "./fault-run.ts";
import { everyFault, planFaults } from "./plan.ts";
import { upsetClock } from "./upset-clock.ts";

const atLeast = (least) => (text) => {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} up.`);
};

const { seed, faults, occurrences } = new Command("npm run test:faults --")
  .option("--seed <n>", "decides the faults and their times", atLeast(0), randomInt(1e6))
  .option("--faults <n>", "how many, which sets the length", atLeast(everyFault.length), 330)
  .option("--occurrences <n>", "how many due times", atLeast(20), 5000)
  .parse()
  .opts();
const onSite = Math.max(8, Math.round(occurrences / 50));
const size = { deck: everyFault, faults, occurrences, onSite, chores: onSite };
const report = (line) => console.log(`${new Date().toISOString()} ${line}`);

// Errand's processes are tethered to this one, and stop with it.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const run = new FaultRun();
let hasPassed = false;
try {
  report(`seed ${seed}: starting two replicas of each service`);
  await run.start();
  await run.storm(planFaults({ seed, count: faults }), size, report);
  report("the faults are over: waiting for the work to end");
  await run.settle(120_000);
  await upsetClock(run, report);
  const facts = await run.settle(120_000);
  facts.signIns = await run.trySignIns();
  facts.processes = await run.stop();
  const findings = [...check(facts), ...shortfalls(facts, size)];
  console.table(tally(facts));
  for (const { broken, detail } of findings) console.log(`${broken}: ${detail}`);
  hasPassed = findings.length === 0;
} catch (error) {
  console.error(error);
}
if (!hasPassed && run.errand) {
  const kept = mkdtempSync(join(tmpdir(), "errand-fault-logs-"));
  cpSync(run.errand.home.path("logs"), kept, { recursive: true });
  report(`the logs are in ${kept}`);
}
await run.close();
report(
  `${hasPassed ? "passed" : "FAILED"}: --seed ${seed} --faults ${faults} --occurrences ${occurrences}`,
);
process.exit(hasPassed ? 0 : 1);

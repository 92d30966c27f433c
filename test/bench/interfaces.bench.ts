// Every public call, command and console screen, and the work behind them, on a small home and a large.
// `--only=rpc` picks an interface, and `--only=notices` the cases with that in their name.
// `--home=small` or `--home=large` leaves the other home out.
// `--only=console-loads` and `--only=console-moves` time only the console, on the large home.
import { parseArgs } from "node:util";
import { commandCases } from "./interfaces/commands.ts";
import { featureCases } from "./interfaces/features.ts";
import { openHome } from "./interfaces/home.ts";
import { printGaps, printTables } from "./interfaces/report.ts";
import { rpcCases } from "./interfaces/rpcs.ts";
import { sample } from "./interfaces/sample.ts";
import { printScreenTiming, screenTimings } from "./interfaces/screens.ts";
import { workCases } from "./interfaces/work.ts";

const sizes = {
  small: { tasks: 10, days: 7, chatsADay: 3, longestConversation: 20 },
  large: {
    tasks: 100,
    days: Number(process.env.BENCH_DAYS ?? 365),
    chatsADay: 30,
    longestConversation: 1000,
  },
};

const options = { only: { type: "string" }, home: { type: "string" } };
const { only = "", home: onlyHome } = parseArgs({ options, strict: false }).values;
if (onlyHome && !sizes[onlyHome]) throw new Error("--home takes small or large.");

const interfaces = {
  rpc: await rpcCases(),
  work: workCases,
  cli: await commandCases(only),
};
for (const [kind, cases] of Object.entries(featureCases()))
  interfaces[kind] = { ...interfaces[kind], ...cases };
const chosen = Object.entries(interfaces)
  .flatMap(([kind, cases]) => Object.entries(cases).map(([name, plan]) => ({ kind, name, plan })))
  .filter(({ kind, name }) =>
    only in interfaces ? kind === only : name.toLowerCase().includes(only.toLowerCase()),
  );
const screenTimingsChosen = Object.entries(screenTimings).filter(([name]) => name.startsWith(only));
const screenRounds = Number(process.env.BENCH_ROUNDS ?? 20);
const homes = onlyHome ? [onlyHome] : chosen.length > 0 ? Object.keys(sizes) : ["large"];
if (chosen.length + screenTimingsChosen.length === 0)
  throw new Error(`No interface or case matches "${only}".`);
const timedCases = chosen.filter(({ plan }) => typeof plan !== "string");

/** A case that fails is named at the end, and costs the others nothing. */
async function run(home, label, cases) {
  for (const one of cases.filter(({ plan }) => (plan.home ?? label) === label)) {
    const start = performance.now();
    try {
      one[label] = await sample(home, one.plan);
    } catch (error) {
      one.failure = `On the ${label} home: ${error.message}`;
      console.error(`${one.name} failed.`, error);
      await home.tidy().catch(console.error);
    }
    spentMs[one.kind] = (spentMs[one.kind] ?? 0) + performance.now() - start;
  }
}

const spentMs = { "making homes": 0 };
for (const label of homes) {
  const start = performance.now();
  const home = await openHome(sizes[label]);
  spentMs["making homes"] += performance.now() - start;
  try {
    console.log(`The ${label} home: ${await home.describe()}.`);
    if (label === homes.at(-1))
      for (const [, timing] of screenTimingsChosen)
        await printScreenTiming(home, timing, screenRounds);
    await run(
      home,
      label,
      timedCases.filter(({ plan }) => !plan.once),
    );
    if (label === "large" && timedCases.length > 0) {
      console.log("Its heaviest statements, those of the background loops among them:");
      console.table(await home.counts.heaviest());
    }
    await run(
      home,
      label,
      timedCases.filter(({ plan }) => plan.once),
    );
  } finally {
    await home.close();
  }
}

printTables(chosen);
const spent = Object.entries(spentMs).map(([part, ms]) => `${part} ${Math.round(ms / 1000)} s`);
console.log(`\nThis benchmark's own time: ${spent.join(", ")}.`);
if (timedCases.length > 0) printGaps(timedCases);
if (timedCases.some(({ failure }) => failure)) process.exitCode = 1;

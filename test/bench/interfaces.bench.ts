// Every public call, command and console screen, and the work behind them, on a small home and a large.
// `--only=rpc` picks an interface, and `--only=notices` the cases with that in their name.
import { parseArgs } from "node:util";
import { commandCases } from "./interfaces/commands.ts";
import { openHome } from "./interfaces/home.ts";
import { rpcCases } from "./interfaces/rpcs.ts";
import { sample } from "./interfaces/sample.ts";
import { screenCases } from "./interfaces/screens.ts";
import { workCases } from "./interfaces/work.ts";

const sizes = {
  small: { tasks: 10, days: 7, chatsADay: 3, longestConversation: 20 },
  // A day more than is kept, so that retention has its day's work to do.
  large: { tasks: 100, days: 366, chatsADay: 30, longestConversation: 1000 },
};

const { only = "" } = parseArgs({ options: { only: { type: "string" } }, strict: false }).values;

const interfaces = {
  console: screenCases(),
  rpc: await rpcCases(),
  work: workCases,
  cli: await commandCases(only),
};
const chosen = Object.entries(interfaces)
  .flatMap(([kind, cases]) => Object.entries(cases).map(([name, plan]) => ({ kind, name, plan })))
  .filter(({ kind, name }) =>
    only in interfaces ? kind === only : name.toLowerCase().includes(only.toLowerCase()),
  );
if (chosen.length === 0) throw new Error(`No interface or case matches "${only}".`);
const timedCases = chosen.filter(({ plan }) => typeof plan !== "string");

async function run(home, label, cases) {
  for (const one of cases) {
    one[label] = await sample(home, one.plan).catch((cause) => {
      throw new Error(`${one.name} failed on the ${label} home.`, { cause });
    });
  }
}

for (const [label, size] of Object.entries(sizes)) {
  const home = await openHome(size);
  try {
    console.log(`The ${label} home: ${await home.describe()}.`);
    await run(
      home,
      label,
      timedCases.filter(({ plan }) => !plan.once),
    );
    if (label === "large") {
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

function toRow({ small, large }) {
  const { ms, pages, ...counts } = large;
  return {
    "small ms": Number(small.ms.toFixed(1)),
    "large ms": Number(ms.toFixed(1)),
    ratio: Number((ms / small.ms).toFixed(2)),
    ...(pages !== undefined && { "small pages": small.pages, "large pages": pages }),
    ...counts,
  };
}

console.log("Figures are medians. Pages are those that PostgreSQL touched.");
console.log("The columns after them are of the large home.");
for (const kind of new Set(chosen.map((one) => one.kind))) {
  const rows = timedCases.filter((one) => one.kind === kind).map((one) => [one.name, toRow(one)]);
  console.log(`\n### ${kind}`);
  console.table(Object.fromEntries(rows.toSorted(([, a], [, b]) => b.ratio - a.ratio)));
  for (const one of chosen.filter((one) => one.kind === kind && !timedCases.includes(one)))
    console.log(`Not timed: ${one.name}. ${one.plan}`);
}

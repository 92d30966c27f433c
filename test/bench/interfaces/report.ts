// A case is `{ kind, name, plan }`, with the figures of each home under `small` and `large`.

/** In milliseconds. A plan's own `targetMs` comes first, and is null where it has no target. */
const targets = { console: 300, cli: 300, rpc: 100, mcp: 100 };
const gapsShown = 12;

const rounded = (value, digits = 1) => Number(value.toFixed(digits));
const growthOf = ({ small, large }) => (small && large ? large.ms / small.ms : 0);

function toRow(one) {
  const { small, large } = one;
  const { ms, pages, ...counts } = large ?? small;
  return {
    ...(small && { "small ms": rounded(small.ms) }),
    ...(large && { "large ms": rounded(large.ms) }),
    ...(small && large && { ratio: rounded(growthOf(one), 2) }),
    ...(small?.pages !== undefined && { "small pages": small.pages }),
    ...(large?.pages !== undefined && { "large pages": large.pages }),
    ...counts,
  };
}

export function printTables(cases) {
  console.log("Figures are medians. Pages are those that PostgreSQL touched.");
  console.log("The columns after them are of the larger home.");
  for (const kind of new Set(cases.map((one) => one.kind))) {
    const ofKind = cases.filter((one) => one.kind === kind);
    const timed = ofKind.filter(({ small, large }) => small || large);
    timed.sort((a, b) => growthOf(b) - growthOf(a));
    console.log(`\n### ${kind}`);
    console.table(Object.fromEntries(timed.map((one) => [one.name, toRow(one)])));
    for (const { name, plan } of ofKind.filter(({ plan }) => typeof plan === "string"))
      console.log(`Not timed: ${name}. ${plan}`);
  }
}

/** A case's gap is its time on the home where it is slower, as a multiple of its target. */
export function printGaps(cases) {
  const gaps = cases.flatMap(({ kind, name, plan, small, large }) => {
    const { targetMs = targets[kind] } = plan;
    const ms = Math.max(small?.ms ?? 0, large?.ms ?? 0);
    if (!targetMs || !ms) return [];
    const row = { ms: Math.round(ms), target: targetMs, gap: rounded(ms / targetMs, 2) };
    return [{ case: `${kind}: ${name}`, ...row, missed: ms > targetMs }];
  });
  const missed = gaps.filter((one) => one.missed).length;
  console.log(`\n### The worst gaps: ${missed} of ${gaps.length} cases miss their target`);
  console.table(gaps.sort((a, b) => b.gap - a.gap).slice(0, Math.max(missed, gapsShown)));
  for (const { kind, name, failure } of cases.filter((one) => one.failure))
    console.log(`FAILED ${kind}: ${name}. ${failure}`);
}

import { percentile } from "../measure.ts";

const maxRounds = Number(process.env.BENCH_ROUNDS ?? 5);
/** A slow case gets fewer rounds: three, or only one if it has no target. */
const patienceMs = 400;
/** Most commands take about as long as Node needs to start. One that is this quick gets a single round. */
const wellWithinMs = 200;

/**
 * The median of each figure over a case's rounds, after one that warms up.
 *
 * A plan prepares a round, off the clock, and returns the work to time. The work may return figures
 * of its own. A plan marked `once` stops or starts PostgreSQL, so it has one round and no counts.
 * One marked `cold` starts a process in each round, so it has nothing to warm up.
 */
export async function sample(home, plan) {
  if (plan.once) return time(await plan(home)).finally(() => home.tidy());
  if (!plan.cold) await round(home, plan);
  const deadline = performance.now() + patienceMs;
  const rounds = [await round(home, plan)];
  if (plan.cold && rounds[0].ms < wellWithinMs) return rounds[0];
  const minRounds = plan.targetMs === null && performance.now() > deadline ? 1 : 3;
  while (rounds.length < maxRounds && (rounds.length < minRounds || performance.now() < deadline))
    rounds.push(await round(home, plan));
  const median = (figure) =>
    percentile(
      rounds.map((one) => one[figure]),
      0.5,
    );
  return Object.fromEntries(Object.keys(rounds[0]).map((figure) => [figure, median(figure)]));
}

/** The counts include what the work sets off, such as the run that a message starts. */
async function round(home, plan) {
  const work = await plan(home);
  await home.settle();
  const before = await home.counts.totals();
  const figures = await time(work);
  await home.settle();
  const { pages, queries } = await home.counts.totals();
  await home.tidy();
  return { pages: pages - before.pages, queries: queries - before.queries, ...figures };
}

async function time(work) {
  const start = performance.now();
  const figures = await work();
  return { ms: performance.now() - start, ...figures };
}

export function requireCases(missing) {
  if (missing.length > 0)
    throw new Error(`Give these a case, or a reason for having none: ${missing.join(", ")}.`);
}

/** For work that loads a page or waits for a run. It has no target, and is timed on the small home only. */
export const slowWork = { targetMs: null, home: "small" };

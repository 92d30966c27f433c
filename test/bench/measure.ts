export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples, share) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

/** A row for console.table, in milliseconds. */
export function summary(samples) {
  const at = (share) => Number(percentile(samples, share).toFixed(1));
  const min = Number(Math.min(...samples).toFixed(1));
  return { n: samples.length, min, p50: at(0.5), p95: at(0.95), p99: at(0.99), max: at(1) };
}

/** Times `work` once for each index, one after another. */
export async function measure(count, work) {
  const samples = [];
  for (let index = 0; index < count; index++) samples.push(await timed(() => work(index)));
  return summary(samples);
}

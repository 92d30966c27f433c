// Many schedules due at one moment: until the last run is queued, or a peer's last handler starts. Linux only.
import { memoryOf } from "#test/processes";
import { peers, timePeer } from "./due/peers.ts";
import { soon, storeDue, watchQueue, withTenants } from "./due/tasks.ts";

const sizes = (process.env.BENCH_DUE ?? "1000,10000,100000").split(",").map(Number);
const rounds = Number(process.env.BENCH_ROUNDS ?? 3);
/** The peers would take many minutes over more. */
const mostForPeers = Number(process.env.BENCH_PEERS_UP_TO ?? 10_000);

/** On a stack that has just started, so that no code is warm. */
function timeErrand(count, tenants) {
  return withTenants(tenants, async (errand) => {
    const queue = await watchQueue(errand, count);
    const dueAt = soon(count);
    await storeDue(errand, { count, tenants, dueAt });
    const ms = (await queue.lastAt) - dueAt.getTime();
    const { processes } = await errand.stack.status();
    const services = processes.filter(({ name }) => name !== "postgres");
    return { ms, peakMb: Math.max(...services.map(({ pid }) => memoryOf(pid).peak)) };
  });
}

for (const count of sizes) {
  const rows = {};
  if (count <= mostForPeers) {
    await withTenants(1, async (errand) => {
      for (const peer of Object.keys(peers))
        rows[peer] = { ms: await timePeer(errand, peer, count) };
    });
  }
  for (const tenants of [1, 1000]) {
    const tries = [];
    do tries.push(await timeErrand(count, tenants));
    while (tries.length < rounds && count <= 10_000);
    const times = tries.map(({ ms }) => ms).sort((a, b) => a - b);
    rows[`Errand, tenants: ${tenants}`] = {
      ms: times[Math.floor(times.length / 2)],
      "each round": times.join(" "),
      "largest service, peak MB": Math.round(Math.max(...tries.map(({ peakMb }) => peakMb))),
    };
  }
  console.log(`${count} due`);
  console.table(rows);
}

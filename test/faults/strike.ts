import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { signalProcess } from "#cli/processes";
import { until } from "#test/errand";
import { processesMentioning, processTree } from "#test/processes";

/** A target may be starting again, behind the launcher's longest pause, on a busy machine. */
const patienceMs = 180_000;

const frozen = new Set();
// A frozen process would not hear that the run has been interrupted.
process.on("exit", () => signalAll(frozen, "SIGCONT"));

function signalAll(pids, signal) {
  for (const pid of pids) signalProcess(pid, signal);
}

/**
 * Returns the way to carry out a planned fault. That resolves when the fault is over, and rejects if
 * it found nothing to hit or its target never came back.
 * Where Chromium or the model is idle, the owner gives it something to do.
 */
export function createStriker({ cluster, modelRelay, owner }) {
  /** Faults overlap, but a process or a relay suffers one at a time. */
  const busy = new Set();
  async function holding(look, use) {
    const target = await until(async () => {
      const found = await look();
      return found && !busy.has(found) && busy.add(found) && found;
    }, patienceMs);
    await use(target).finally(() => busy.delete(target));
  }

  function findChromium(pick) {
    const below = cluster.named("browser").flatMap(({ process }) => processTree(process.pid));
    const leaders = processesMentioning("--remote-debugging-pipe")
      .filter(({ pid, command }) => below.includes(pid) && !command.includes("--type="))
      .map(({ pid }) => pid);
    return leaders.length > 0 ? choose(leaders, pick) : owner.browse();
  }

  function hitProcess({ kind, target, pick, forMs }) {
    const hit = (pid) => {
      if (kind === "freeze") return freeze(isWholeTree(target) ? processTree(pid) : [pid], forMs);
      if (kind === "wipe") {
        signalProcess(pid, "SIGSTOP");
        rmSync(cluster.home.path("nats"), { recursive: true, force: true, maxRetries: 3 });
      }
      // On SIGTERM, PostgreSQL would wait for its clients to leave.
      const orderly = target === "postgres" ? "SIGINT" : "SIGTERM";
      return void signalProcess(pid, kind === "restart" ? orderly : "SIGKILL");
    };
    if (target === "chromium")
      return holding(
        () => findChromium(pick),
        async (pid) => hit(pid),
      );
    return holding(
      () => choose(cluster.named(target), pick).process,
      async (supervised) => {
        const healthyAfter = (old) =>
          until(async () => {
            const { pid } = supervised;
            return pid !== old && (await supervised.daemon.isHealthy()) && pid;
          }, patienceMs);
        const pid = await healthyAfter(undefined);
        await hit(pid);
        if (kind !== "freeze") await healthyAfter(pid);
      },
    );
  }

  function hitConnections({ kind, target, pick, forMs }) {
    const relays = cluster.members.flatMap(({ relays }) => relays?.[target] ?? []);
    const inUse = () => relays.filter(({ isInUse }) => isInUse);
    return holding(
      () => choose(inUse(), pick),
      async (relay) => {
        if (kind === "silence") return relay.silence();
        const mend = relay.cut();
        await sleep(forMs);
        mend();
      },
    );
  }

  /** Whatever PostgreSQL gives back is taken too. It may stop, and is then started until it can. */
  function hitDisk({ forMs }) {
    const { disk } = cluster;
    return holding(
      () => cluster.named("postgres")[0].process,
      async ({ daemon }) => {
        disk.fill();
        const refilling = setInterval(disk.fill, 20);
        await sleep(Math.max(forMs, 3000));
        clearInterval(refilling);
        disk.free();
        await until(() => daemon.isHealthy(), patienceMs);
      },
    );
  }

  async function hitModel({ kind }) {
    let isSprung = false;
    modelRelay.ambush("content_block_stop", kind).then(() => (isSprung = true));
    // Amid the faults, one message can take longer than the patience, so look again after it.
    await until(async () => {
      if (!isSprung) await owner.chat();
      return isSprung;
    }, patienceMs);
  }

  return ({ name, ...chance }) => {
    const [kind, target] = name.split(" ");
    const fault = { kind, target, ...chance };
    if (target === "disk") return hitDisk(fault);
    if (target === "model") return hitModel(fault);
    return kind === "cut" || kind === "silence" ? hitConnections(fault) : hitProcess(fault);
  };
}

const choose = (items, pick) => items[Math.floor(pick * items.length)];

/** These do their work in child processes. */
const isWholeTree = (target) => target === "postgres" || target === "chromium";

async function freeze(pids, forMs) {
  for (const pid of pids) frozen.add(pid);
  signalAll(pids, "SIGSTOP");
  await sleep(forMs);
  signalAll(pids, "SIGCONT");
  for (const pid of pids) frozen.delete(pid);
}

import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { join } from "node:path";
import { createClient } from "@connectrpc/connect";
import { Health } from "#proto/grpc/health/v1/health";
import { createChannels } from "#runtime/rpc/channels";
import { readTls } from "#runtime/rpc/tls";
import { serviceNames } from "#runtime/service-names";
import { createFakeClock } from "#test/fake-clock";
import { mountSmallDisks } from "#test/small-disk";
import { runToEnd, Supervised } from "../../deploy/errand/local/child.ts";
import { prepareNats } from "../../deploy/errand/local/nats.ts";
import { freePort } from "../../deploy/errand/local/ports.ts";
import { preparePostgres } from "../../deploy/errand/local/postgres.ts";
import { prepareHome, writePrivate } from "../../deploy/errand/local/prepare-home.ts";
import { findPrograms } from "../../deploy/errand/local/programs.ts";
import { migrationProgram, prepareServices } from "../../deploy/errand/local/services.ts";
import { startRelay } from "./relay.ts";

const never = new AbortController().signal;
const diskMiB = 400;

/**
 * What `errand up` starts, with two replicas of each service. Each replica has a loopback address of
 * its own, and relays stand between it and its callers, PostgreSQL and NATS. PostgreSQL has a
 * small `disk`, and shares a `clock` with the replicas. Linux only.
 */
export class Cluster {
  /** Each has a `name`, and a `process` that is started again when it dies. A replica has `relays`. */
  members = [];
  ports = {};
  /** Where the gateways are reached. */
  urls = [];
  #network = `127.${randomInt(1, 255)}.${randomInt(255)}`;
  #hosts = {};
  #closers = [];

  constructor(home) {
    this.home = home;
  }

  async start(environment) {
    const { home, ports } = this;
    const programs = findPrograms();
    prepareHome(home);
    for (const name of ["postgres", "nats", "http", "grpc", ...serviceNames])
      ports[name] = await freePort();
    const { daemons, close } = await prepareServices({ home, programs, ports, environment });
    close();
    const channels = createChannels(readTls(home.secretFile("tls/operator")));
    this.#closers.push(channels.close);

    this.clock = createFakeClock(home.path("clock"));
    const postgres = await this.#preparePostgres(programs);
    for (const daemon of [postgres, prepareNats(home, programs.nats, ports.nats)])
      this.members.push({ name: daemon.name, process: new Supervised(home, daemon) });
    await startAll(this.members);
    await runToEnd(home, migrationProgram(home, ports.postgres), never);

    for (const daemon of daemons) for (const n of [1, 2]) await this.#place(daemon, n, channels);
    writePrivate(home.path("hosts.json"), JSON.stringify(this.#hosts));
    await startAll(this.members.slice(2));
  }

  named(name) {
    return this.members.filter((member) => member.name === name);
  }

  async stop() {
    const { members } = this;
    for (const group of [this.named("run-worker"), members.slice(2), members.slice(0, 2)])
      await Promise.all(group.map(({ process }) => process.stop()));
    for (const close of this.#closers.splice(0)) close();
  }

  async #preparePostgres({ postgresBin }) {
    const daemon = await preparePostgres(this.home, postgresBin, this.ports.postgres, never);
    const folder = this.home.path("postgres");
    const disks = await mountSmallDisks({ [folder]: diskMiB });
    this.#closers.push(disks.close);
    execFileSync("cp", ["-Rp", `${folder}/.`, disks.outside(folder)]);
    this.disk = { fill: () => disks.fill(folder), free: () => disks.free(folder) };
    return {
      ...daemon,
      command: [...disks.enter, ...daemon.command, "--max_wal_size=64MB", "--min_wal_size=32MB"],
      env: { ...daemon.env, ...this.clock.environment },
    };
  }

  /** The replica listens on `own`. Everyone else knows it by `door`, where its relays are. */
  async #place({ name, command, env: launcherEnv }, number, channels) {
    const { home, ports } = this;
    const [own, door] = [0, 100].map((base) => `${this.#network}.${base + this.members.length}`);
    const relay = async (host, port) => {
      const started = await startRelay({ host: door, port }, { host, port });
      this.#closers.push(started.close);
      return started;
    };
    const relays = {
      callers: await relay(own, name === "gateway" ? ports.http : ports[name]),
      postgres: await relay("127.0.0.1", ports.postgres),
      ...(launcherEnv.ERRAND_NATS_URL && { nats: await relay("127.0.0.1", ports.nats) }),
    };
    if (name === "gateway") this.urls.push(`http://${relays.callers.address}`);
    this.#hosts[`${name}.svc`] = [...(this.#hosts[`${name}.svc`] ?? []), door];

    const hostOf = (setting) => {
      if (setting.endsWith("_LISTEN")) return own;
      if (/^ERRAND_(DATABASE_URL|NATS_URL|REPLICA_ADDRESS)$/.test(setting)) return door;
      const peer = /^ERRAND_(\w+)_ADDRESS$/.exec(setting)?.[1];
      return peer ? `${peer.toLowerCase().replace("_", "-")}.svc` : "127.0.0.1";
    };
    const settings = Object.entries(launcherEnv).map(([setting, value]) => [
      setting,
      value?.replace("127.0.0.1", hostOf(setting)),
    ]);
    const env = {
      ...Object.fromEntries(settings),
      ...this.clock.environment,
      NODE_OPTIONS: `--require "${join(import.meta.dirname, "../deploy/cluster-dns.cjs")}"`,
      CLUSTER_HOSTS: home.path("hosts.json"),
    };
    const health = createClient(Health, channels.transport(name, `${own}:${ports[name]}`));
    const isHealthy = () => health.check({}, { timeoutMs: 2000 }).then(Boolean, () => false);
    const daemon = { name: `${name}-${number}`, command, env, isHealthy };
    this.members.push({ name, relays, process: new Supervised(home, daemon) });
  }
}

const startAll = (members) => Promise.all(members.map(({ process }) => process.start(never)));

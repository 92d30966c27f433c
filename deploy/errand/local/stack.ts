import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { Home, RunInfo } from "#cli/home";
import { birthOf } from "#cli/processes";
import { measurePlaces, type Place } from "#runtime/disk-room";
import { listen } from "#runtime/listen";
import { serviceNames } from "#runtime/service-names";
import { type Daemon, runToEnd, Supervised } from "./child.ts";
import { claimHome } from "./claim-home.ts";
import { type Confinement, checkConfinement } from "./confinement/check.ts";
import { confine } from "./confinement/confine.ts";
import { findProjectRoot } from "./confinement/project-root.ts";
import type { StackStatus } from "./control.ts";
import { blameFullDisk, keepReserve, watchedFolders } from "./disks.ts";
import { rememberPlace } from "./earlier-places.ts";
import { followMove } from "./follow-move.ts";
import { rotateLogs } from "./logs.ts";
import { prepareNats } from "./nats.ts";
import { freePort, publicPorts, rememberPort } from "./ports.ts";
import { preparePostgres } from "./postgres.ts";
import { hasSecret, prepareHome, randomSecret, writePrivate } from "./prepare-home.ts";
import { findPrograms } from "./programs.ts";
import { type Layout, migrationProgram, prepareServices } from "./services.ts";
import { interrupted } from "./stop-signal.ts";
import { clearLeftovers } from "./temporary-folder.ts";

export interface StackOptions {
  port?: number;
  /** The operator's settings. Each service is given only its own. */
  environment: NodeJS.ProcessEnv;
  /** Stops the stack, whether it is starting or running. */
  signal?: AbortSignal;
}

/** The whole of Errand on this machine: PostgreSQL, NATS and the six services, supervised. */
export class Stack {
  private readonly processes: Supervised[] = [];
  private readonly stopSteps: (() => unknown)[] = [];
  private readonly controller = new AbortController();
  private starting: Promise<void> = Promise.resolve();
  private addresses = { url: "", grpcAddress: "" };
  private confinement: Confinement | undefined;
  private folders: Partial<Record<Place, string>> = {};
  /** Aborts as soon as anyone asks the stack to stop. */
  readonly stopping = this.controller.signal;
  /** Resolves once all has stopped. A start under way gives up first, so that it adds nothing after. */
  readonly stopped = once(this.stopping, "abort").then(async () => {
    await this.starting.catch(() => {});
    for (const step of this.stopSteps.toReversed()) await step();
  });

  private constructor(private readonly home: Home) {}

  /** Resolves once everything is healthy. If anything fails, nothing is left running. */
  static async start(home: Home, options: StackOptions): Promise<Stack> {
    options.signal?.throwIfAborted();
    const stack = new Stack(home);
    options.signal?.addEventListener("abort", () => stack.stop());
    try {
      stack.starting = stack.startAll(options);
      await stack.starting;
      return stack;
    } catch (error) {
      const cause = blameFullDisk(home, error);
      await stack.stop();
      throw cause;
    }
  }

  stop(): Promise<void> {
    this.controller.abort(interrupted());
    return this.stopped;
  }

  async status(): Promise<StackStatus> {
    const processes = this.processes.map(async ({ daemon, pid, restarts }) => {
      const healthy = pid !== undefined && (await daemon.isHealthy());
      return { name: daemon.name, pid, healthy, restarts };
    });
    return {
      ...this.addresses,
      home: this.home.root,
      pid: process.pid,
      processes: await Promise.all(processes),
      confinement: this.confinement,
      projectRoot: this.folders.projects,
      disks: measurePlaces(this.folders),
    };
  }

  private async startAll({ port, environment }: StackOptions): Promise<void> {
    const { home, stopping } = this;
    const programs = findPrograms({ ...process.env, ...environment }, home);
    prepareHome(home);
    // Before the first write, which may need the room that this gives up.
    this.stopSteps.push(keepReserve(home));
    this.stopSteps.push(await claimHome(home, stopping));
    // Before NATS's settings are written again, which may be the only record of the last place.
    rememberPlace(home);
    await this.serveControl();
    await this.keepLogsSmall();
    this.prepareFolders(environment);
    const ports = { ...(await publicPorts(home, port)) } as Layout["ports"];
    for (const name of ["postgres", "nats", ...serviceNames] as const)
      ports[name] = await freePort();
    const services = await this.prepareServices({ home, programs, ports, environment });

    const postgres = await preparePostgres(home, programs.postgresBin, ports.postgres, stopping);
    await this.supervise([postgres, prepareNats(home, programs.nats, ports.nats)]);
    await runToEnd(home, migrationProgram(home, ports.postgres), stopping);
    await followMove(home, ports.postgres, environment);
    rememberPlace(home, findProjectRoot(home, environment).real);
    await this.supervise(services);
    stopping.throwIfAborted();

    this.addresses = {
      url: `http://127.0.0.1:${ports.http}`,
      grpcAddress: `127.0.0.1:${ports.grpc}`,
    };
    const info: RunInfo = {
      pid: process.pid,
      birth: birthOf(process.pid),
      home: home.root,
      ...this.addresses,
      ports,
    };
    rememberPort(home, ports.http);
    writePrivate(home.runFile, JSON.stringify(info, null, 2));
    this.stopSteps.push(() => rmSync(home.runFile, { force: true }));
  }

  /** The six services, with the run-worker confined if this machine can do that. */
  private async prepareServices(layout: Layout): Promise<Daemon[]> {
    const { home, programs, environment } = layout;
    this.confinement = checkConfinement(home, programs, environment);
    const { daemons, close } = await prepareServices({
      ...layout,
      environment: { ...environment, ERRAND_CONFINEMENT_WARNING: this.confinement.warning },
    });
    this.stopSteps.push(close);
    return daemons.map((daemon) => {
      if (daemon.name !== "run-worker" || !this.confinement?.confined) return daemon;
      const confined = confine(daemon, home, programs);
      this.stopSteps.push(confined.close);
      return confined.daemon;
    });
  }

  private prepareFolders(environment: NodeJS.ProcessEnv): void {
    const folders = watchedFolders(this.home, environment);
    if (folders.temporary === this.home.path("tmp"))
      mkdirSync(folders.temporary, { recursive: true, mode: 0o700 });
    clearLeftovers(this.home, folders.temporary);
    this.folders = folders;
  }

  private async keepLogsSmall(): Promise<void> {
    // A full disk is no reason to stop supervising.
    const rotate = () => rotateLogs(this.home).catch(() => {});
    await rotate();
    const timer = setInterval(rotate, 30_000);
    this.stopSteps.push(() => clearInterval(timer));
  }

  private async supervise(daemons: Daemon[]): Promise<void> {
    const group = daemons.map((daemon) => new Supervised(this.home, daemon));
    this.processes.push(...group);
    // The run-worker goes first, so that it can hand back its leases.
    const first = group.find(({ daemon }) => daemon.name === "run-worker");
    this.stopSteps.push(
      () => Promise.all(group.map((one) => one.stop())),
      () => first?.stop(),
    );
    await Promise.all(group.map((one) => one.start(this.stopping)));
  }

  /** The messenger reads its key only as it starts. */
  private async reloadMessengerKey(): Promise<void> {
    const messenger = this.processes.find(({ daemon }) => daemon.name === "messenger");
    if (!messenger || !hasSecret(this.home, "messenger-key")) return;
    await messenger.restartWith({ ERRAND_MESSENGER_KEY: this.home.readSecret("messenger-key") });
  }

  private async serveControl(): Promise<void> {
    const secret = randomSecret();
    const server = createServer(async ({ url }, response) => {
      if (url === `/${secret}/down`) await this.stop();
      else if (url === `/${secret}/reload-messenger-key`) await this.reloadMessengerKey();
      else if (url !== `/${secret}/status`) return response.writeHead(404).end();
      return response.end(JSON.stringify(await this.status()));
    });
    const url = `http://127.0.0.1:${await listen(server)}/${secret}`;
    this.stopSteps.push(() => [server.close(), rmSync(this.home.controlFile, { force: true })]);
    writePrivate(this.home.controlFile, url);
  }
}

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { devNull } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { assertDefined } from "#api/assert-defined";
import type { Home } from "#cli/home";
import { signalProcess, untilGone } from "#cli/processes";
import { findConfinedProcess } from "./confinement/find-process.ts";
import { startFailed } from "./logs.ts";

export interface Program {
  name: string;
  command: string[];
  /** All that the process is told. It inherits nothing but PATH. */
  env?: NodeJS.ProcessEnv;
  /** For a confined program: the command that goes before its own, and the filter that this reads. */
  bubblewrap?: { command: string[]; filter: Buffer };
}

export interface Daemon extends Program {
  isHealthy(): Promise<boolean>;
  /** Clears what its last life left in its way. It runs before each start. */
  tidy?(): void;
}

const startTimeoutMs = 60_000;
const stopTimeoutMs = 15_000;

/**
 * Starts a program in its own process group, so that Ctrl-C reaches only the launcher, which stops
 * things in order. Every child stops on SIGINT. `ended` tells whether it succeeded.
 */
function start(home: Home, { name, command, env, bubblewrap }: Program) {
  const [file = "", ...parameters] = [...(bubblewrap?.command ?? []), ...command];
  const log = openLog(home, name);
  const child = spawn(file, parameters, {
    cwd: home.root,
    env: { PATH: process.env.PATH, ...env },
    stdio: [bubblewrap ? "pipe" : "ignore", log, log],
    detached: true,
  });
  closeSync(log);
  child.stdin?.on("error", () => {}).end(bubblewrap?.filter);
  const ended = watch(child, Boolean(bubblewrap)).catch((error: unknown) => {
    return appendFile(home.logFile(name), `${error}\n`).then(
      () => false,
      () => false,
    );
  });
  return { child, ended };
}

/** A program whose log cannot be made, as on a full disk, runs without one. */
function openLog(home: Home, name: string): number {
  try {
    return openSync(home.logFile(name), "a", 0o600);
  } catch {
    return openSync(devNull, "w");
  }
}

/** A shell waits on a pipe from the launcher, and so stops the child even if the launcher is killed. */
async function watch(child: ChildProcess, isConfined: boolean): Promise<boolean> {
  await once(child, "spawn");
  // Bubblewrap passes no signal on, so its whole group is killed.
  const stop = isConfined ? `kill -s KILL -- -${child.pid}` : `kill -INT ${child.pid}`;
  const tether = spawn("/bin/sh", ["-c", `read released || ${stop}`], {
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
    detached: true,
  });
  const released = once(tether, "exit").catch(() => {});
  const [code] = await once(child, "exit");
  tether.stdin.on("error", () => {}).end("\n");
  // What it leaves in its group, such as a killed browser service's Xvfb, goes with it.
  const group = -assertDefined(child.pid);
  if (signalProcess(group, isConfined ? "SIGKILL" : "SIGTERM")) await untilGone(group);
  await released;
  return code === 0;
}

export async function runToEnd(home: Home, program: Program, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const { child, ended } = start(home, program);
  const stop = () => child.kill("SIGINT");
  signal.addEventListener("abort", stop);
  const succeeded = await ended;
  signal.removeEventListener("abort", stop);
  signal.throwIfAborted();
  if (!succeeded) throw startFailed(home, program.name);
}

/** A process that is started again whenever it dies. */
export class Supervised {
  restarts = 0;
  private child: ChildProcess | undefined;
  private isRestarting = false;
  private confinedPid: number | undefined;
  private exited: Promise<unknown> = Promise.resolve();
  private readonly stopping = new AbortController();

  constructor(
    private readonly home: Home,
    readonly daemon: Daemon,
  ) {}

  /** The daemon's own process, and never the bubblewrap around it, which passes no signal on. */
  get pid(): number | undefined {
    const pid = this.child?.pid;
    if (!pid || !this.daemon.bubblewrap) return pid;
    this.confinedPid ??= findConfinedProcess(pid);
    return this.confinedPid;
  }

  /** Resolves once it is healthy. One that dies before that is not restarted. */
  async start(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.spawn();
    const deadline = performance.now() + startTimeoutMs;
    while (!(await this.daemon.isHealthy())) {
      signal.throwIfAborted();
      if (!this.child || performance.now() > deadline)
        throw startFailed(this.home, this.daemon.name);
      await sleep(25);
    }
    void this.keepAlive();
  }

  /** Restarts it with these settings changed, which counts as no crash. Resolves once it is healthy, or has had its time. */
  async restartWith(changes: NodeJS.ProcessEnv): Promise<void> {
    this.daemon.env = { ...this.daemon.env, ...changes };
    this.isRestarting = this.child !== undefined;
    await this.end();
    const deadline = performance.now() + startTimeoutMs;
    while (!this.stopping.signal.aborted && performance.now() < deadline) {
      if (await this.daemon.isHealthy()) return;
      await sleep(50);
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.end();
  }

  private async end(): Promise<void> {
    const { pid } = this;
    // With no id, at most a bubblewrap runs that has not yet started the daemon.
    if (pid) signalProcess(pid, "SIGINT");
    else this.child?.kill("SIGKILL");
    const timer = setTimeout(() => this.child?.kill("SIGKILL"), stopTimeoutMs);
    await this.exited;
    clearTimeout(timer);
  }

  private spawn(): void {
    try {
      this.daemon.tidy?.();
    } catch {
      // The daemon's own log then says what is in its way.
    }
    const { child, ended } = start(this.home, this.daemon);
    this.child = child;
    this.confinedPid = undefined;
    this.exited = ended.then(() => {
      this.child = undefined;
    });
  }

  /** The pause doubles while it keeps dying young, up to ten seconds. */
  private async keepAlive(): Promise<void> {
    const { signal } = this.stopping;
    for (let pauseMs = 50; ; ) {
      const startedAt = performance.now();
      await this.exited;
      pauseMs = performance.now() - startedAt > 5000 ? 100 : Math.min(pauseMs * 2, 10_000);
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      if (!this.isRestarting) this.restarts++;
      this.isRestarting = false;
      this.spawn();
    }
  }
}

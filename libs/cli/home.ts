import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { parseJson } from "#runtime/parse-json";
import type { ServiceName } from "#runtime/service-names";
import { birthOf, signalProcess } from "./processes.ts";

/** How to reach a running stack. The launcher writes it once all is ready. */
export interface RunInfo {
  /** The launcher's. */
  pid: number;
  /** By `birthOf`. Absent on macOS, and from an earlier version. */
  birth?: string;
  /** Absent from an earlier version. */
  home?: string;
  url: string;
  grpcAddress: string;
  ports: Record<ServiceName | "postgres" | "nats", number>;
}

/** Where an install on this machine keeps everything. Only its user can enter it. */
export class Home {
  readonly root: string;

  constructor(root = process.env.ERRAND_HOME || envPaths("errand", { suffix: "" }).data) {
    this.root = resolve(root);
  }

  path(...parts: string[]): string {
    return join(this.root, ...parts);
  }

  get directoryFile(): string {
    return this.path("directory.yaml");
  }

  get runFile(): string {
    return this.path("run.json");
  }

  /** The URL of the launcher's own port, from the moment that it starts. Its path is a secret. */
  get controlFile(): string {
    return this.secretFile("control-url");
  }

  secretFile(name: string): string {
    return this.path("secrets", name);
  }

  logFile(name: string): string {
    return this.path("logs", `${name}.log`);
  }

  /** Whether `root` is some other folder that exists, as is the home that this one was copied from. */
  isOther(root: string): boolean {
    const [mine, theirs] = [this.root, root].map((path) =>
      statSync(path, { throwIfNoEntry: false }),
    );
    return theirs !== undefined && (theirs.dev !== mine?.dev || theirs.ino !== mine.ino);
  }

  /** Ignores what a killed launcher or a power loss left behind: its id and port may be a stranger's by now. */
  readRunInfo(): RunInfo | undefined {
    if (!existsSync(this.runFile)) return undefined;
    const info: RunInfo = Object(parseJson(readFileSync(this.runFile, "utf8")));
    if (!info.url || !signalProcess(info.pid, 0)) return undefined;
    if (info.birth && info.birth !== birthOf(info.pid)) return undefined;
    return info.home && this.isOther(info.home) ? undefined : info;
  }

  readSecret(name: string): string {
    return readFileSync(this.secretFile(name), "utf8").trim();
  }
}

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { json } from "node:stream/consumers";
import type { Home } from "#cli/home";
import { isShort, type Measured, type Place, placeNames } from "#runtime/disk-room";
import type { Confinement } from "./confinement/check.ts";

export interface ProcessStatus {
  name: string;
  pid?: number;
  healthy: boolean;
  restarts: number;
}

export interface StackStatus {
  /** Empty while the stack is starting. */
  url: string;
  grpcAddress: string;
  home: string;
  pid: number;
  processes: ProcessStatus[];
  /** Absent early in a start, and from a launcher of a version that confined nothing. */
  confinement?: Confinement;
  /** Absent from a launcher of a version that watched none. */
  disks?: Measured<Place>[];
  /** The real path of the folder that holds all projects. Absent from such a launcher too. */
  projectRoot?: string;
}

export function warningLines({ confinement, disks = [] }: StackStatus): string[] {
  const warnings = [...disks.map(describeShortage), confinement?.warning];
  return warnings.flatMap((warning) => (warning ? ["", `Warning: ${warning}`] : []));
}

/** Undefined for a disk that has room. */
export function describeShortage({ name, folder, room, words }: Measured<Place>) {
  if (!isShort(room)) return undefined;
  return `${placeNames[name]} (${folder}) ${words}. Make room, and Errand goes on by itself.`;
}

/**
 * Asks a home's launcher for its status, or to do something. Undefined when none runs. Going through its
 * port, and never by a stored process id, means that no stranger's process is ever signalled.
 */
export async function askLauncher(
  home: Home,
  command: "status" | "down" | "reload-messenger-key",
): Promise<StackStatus | undefined> {
  // A stale address may be a stranger's, who could stay silent. A launcher gives up on a health check sooner.
  const stack = await call(home, "status", AbortSignal.timeout(8000));
  if (!stack || home.isOther(stack.home)) return undefined;
  return command === "status" ? stack : call(home, command);
}

async function call(home: Home, command: string, signal?: AbortSignal) {
  try {
    const controlUrl = readFileSync(home.controlFile, "utf8");
    const request = get(`${controlUrl}/${command}`, { agent: false, signal });
    const [response] = await once(request, "response");
    const stack = (await json(response)) as StackStatus;
    return Array.isArray(stack.processes) && typeof stack.home === "string" ? stack : undefined;
  } catch {
    return undefined;
  }
}

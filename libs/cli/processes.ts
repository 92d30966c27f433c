import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Whether there was a process, or for a negative id a group, to signal. Signal 0 only looks. */
export function signalProcess(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, signal);
  } catch {
    return false;
  }
}

/** For a process that is ending. It gives up after two seconds, since one that nobody reaps never goes. */
export async function untilGone(id: number): Promise<void> {
  const deadline = performance.now() + 2000;
  while (signalProcess(id, 0) && performance.now() < deadline) await sleep(10);
}

/** Tells a process from a later one with the same id, in this boot or another. Undefined but on Linux. */
export function birthOf(pid: number): string | undefined {
  try {
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    // The twentieth field after the name is when the process started, in ticks since boot.
    const fieldsAfterName = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1);
    return `${boot} ${fieldsAfterName?.split(" ")[19]}`;
  } catch {
    return undefined;
  }
}

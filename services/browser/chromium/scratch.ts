import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A private folder, and the processes that work in it. */
export interface Scratch {
  folder: string;
  /** Has a process, or with a negative id a whole group, sent this signal at the end. */
  endWithIt(signal: "TERM" | "KILL", pid: number): void;
  /** Ends the processes and removes the folder. Repeatable. */
  close(): Promise<unknown>;
}

/** Waits for the end of its input. A dying process may still write, hence the second try. */
const janitorScript = `
orders=$(cat)
echo "$orders" | while read -r signal pid; do kill -s "$signal" -- "$pid"; done
[ -z "$orders" ] || sleep 0.2
rm -rf "$1" || { sleep 2; rm -rf "$1"; }`;

export const scratchPrefix = (tag = "") => `errand-chromium-${tag}`;

/** A small shell does the cleaning up when its pipe closes, which happens even if this service is killed. */
export async function createScratch(): Promise<Scratch> {
  const folder = await mkdtemp(join(tmpdir(), scratchPrefix(process.env.ERRAND_SCRATCH_TAG)));
  const janitor = spawn("/bin/sh", ["-c", janitorScript, "errand-janitor", folder], {
    stdio: ["pipe", "ignore", "ignore"],
    env: { PATH: process.env.PATH },
    detached: true,
  });
  await once(janitor, "spawn");
  const done = once(janitor, "exit");
  janitor.stdin.on("error", () => {});
  return {
    folder,
    endWithIt: (signal, pid) => void janitor.stdin.write(`${signal} ${pid}\n`),
    close() {
      janitor.stdin.end();
      return done;
    },
  };
}

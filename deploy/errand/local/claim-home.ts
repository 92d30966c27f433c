import { rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import { askLauncher } from "./control.ts";
import { findLivePostgres } from "./postgres-lock.ts";

const staleMs = 5000;
const patienceMs = 20_000;

/**
 * Takes a home for this process alone, and returns the way to give it back. A killed holder's lock
 * goes stale within seconds, which is also the time its children need to end.
 */
export async function claimHome(home: Home, signal: AbortSignal): Promise<() => Promise<void>> {
  const release = await takeLock(home, signal);
  try {
    await untilDatabaseIsFree(home, signal);
  } catch (error) {
    await release();
    throw error;
  }
  for (const file of [home.runFile, home.controlFile]) rmSync(file, { force: true });
  return release;
}

async function takeLock(home: Home, signal: AbortSignal): Promise<() => Promise<void>> {
  const lockfilePath = home.path("lock");
  // A laptop's sleep makes the lock look stale. The control port still shows that a launcher runs.
  const options = { lockfilePath, stale: staleMs, onCompromised: () => {} };
  const isAbandoned = watchForRenewal(lockfilePath);
  for (const deadline = performance.now() + patienceMs; ; await sleep(100)) {
    signal.throwIfAborted();
    if (await askLauncher(home, "status")) {
      throw refusal(
        "ALREADY_RUNNING",
        "Errand is already running in this home. See `errand status`, or stop it with `errand down`.",
      );
    }
    if (isAbandoned()) rmSync(lockfilePath, { recursive: true, force: true });
    const release = await lock(home.root, options).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ELOCKED" && error.code !== "ENOTDIR") throw error;
    });
    if (release) return () => release().catch(() => {});
    if (performance.now() > deadline) {
      throw refusal(
        "ALREADY_RUNNING",
        "A backup or a restore is using this home. Try again once it has ended.",
      );
    }
  }
}

/** A machine may boot with its clock behind, and a lock from the future never looks old. But nobody renews it. */
function watchForRenewal(path: string): () => boolean {
  let seen: { time?: number; since: number } | undefined;
  return () => {
    const time = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (!seen || seen.time !== time) seen = { time, since: performance.now() };
    return time !== undefined && performance.now() - seen.since > staleMs + 1000;
  };
}

/** This process did not start it, so it waits for that PostgreSQL and never signals it. */
async function untilDatabaseIsFree(home: Home, signal: AbortSignal): Promise<void> {
  for (const deadline = performance.now() + staleMs; ; await sleep(200)) {
    signal.throwIfAborted();
    const pid = findLivePostgres(home);
    if (!pid) return;
    if (performance.now() < deadline) continue;
    throw refusal(
      "ALREADY_RUNNING",
      `A PostgreSQL (process ${pid}) still uses ${home.path("postgres")}. Stop it with \`kill -INT ${pid}\`, and try again.`,
    );
  }
}

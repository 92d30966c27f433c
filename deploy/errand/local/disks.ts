import { randomBytes } from "node:crypto";
import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { failureOf, refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import { lastFullFile, measureRoom, type Place } from "#runtime/disk-room";
import { findProjectRoot } from "./confinement/project-root.ts";
import { temporaryFolder } from "./temporary-folder.ts";

/** Room for one more file of PostgreSQL's log, and for the rows of a warning. */
const reserveBytes = 20 * 2 ** 20;
const restMs = 1000;

/** The folders that Errand writes to. */
export function watchedFolders(home: Home, environment: NodeJS.ProcessEnv): Record<Place, string> {
  return {
    home: home.root,
    temporary: temporaryFolder(home, environment),
    projects: findProjectRoot(home, environment).real,
  };
}

/**
 * A warning is stored before it is sent, and a disk can fill faster than that. So a file holds some
 * room back, and is deleted when the disk is full. Returns the way to stop.
 */
export function keepReserve(home: Home): () => void {
  const tend = () => {
    try {
      tendReserve(home);
    } catch {
      // A full disk is no reason to stop supervising, and the next round tries again.
    }
  };
  tend();
  const timer = setInterval(tend, restMs);
  return () => clearInterval(timer);
}

function tendReserve(home: Home): void {
  const [reserve, note] = [home.path("reserve"), home.path(lastFullFile)];
  const { room, freeBytes = 0 } = measureRoom(home.root) ?? {};
  const held = statSync(reserve, { throwIfNoEntry: false })?.size ?? 0;
  if (room === "full") {
    rmSync(reserve, { force: true });
    writeInPlace(note, new Date().toISOString());
  } else if (room === "ample" && freeBytes > 3 * reserveBytes && held < reserveBytes) {
    if (!existsSync(note)) writeInPlace(note, "never");
    // Some disks would compress zeros to nothing.
    const block = randomBytes(2 ** 20);
    for (let size = held; size < reserveBytes; size += block.length)
      writeFileSync(reserve, block, { flag: "a", mode: 0o600 });
  }
}

/** Writing over a file's own bytes takes no room. */
function writeInPlace(file: string, text: string): void {
  writeFileSync(file, text, { flag: existsSync(file) ? "r+" : "w", mode: 0o600 });
}

/** A start can fail in many ways for want of room, and few of them say so. */
export function blameFullDisk(home: Home, error: unknown): unknown {
  const isUnexplained = ["START_FAILED", "INTERNAL"].includes(failureOf(error).reason);
  const isFull = isUnexplained && measureRoom(home.root)?.room === "full";
  const { code = "" } = Object(error) as NodeJS.ErrnoException;
  if (!isFull && !["ENOSPC", "EDQUOT"].includes(code)) return error;
  return refusal("DISK_FULL", `The disk of ${home.root} is full. Make room, and try again.`);
}

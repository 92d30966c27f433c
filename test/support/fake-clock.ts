import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { writePrivate } from "../../deploy/errand/local/prepare-home.ts";
import { installDebian } from "../apps/install.ts";

/**
 * A wall clock for the processes that are given its `environment`, through libfaketime. They follow
 * `file` within a second or two. NATS, as a Go program, keeps the machine's clock all the same.
 */
export function createFakeClock(file) {
  installDebian("libfaketime");
  const files = execFileSync("dpkg", ["--listfiles", "libfaketime"], { encoding: "utf8" });
  let offsetMs = 0;
  function set(ms) {
    offsetMs = ms;
    writePrivate(file, `${ms < 0 ? "" : "+"}${ms / 1000}\n`);
  }
  mkdirSync(dirname(file), { recursive: true });
  set(0);
  return {
    environment: {
      LD_PRELOAD: files.split("\n").find((name) => name.endsWith("/libfaketimeMT.so.1")),
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_CACHE_DURATION: "1",
      // Setting a machine's clock moves neither its monotonic clock nor its files' times.
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      FAKETIME_FORCE_MONOTONIC_FIX: "0",
      NO_FAKE_STAT: "1",
    },
    /** Sets it this far ahead of the machine's clock. */
    set,
    now: () => Date.now() + offsetMs,
  };
}

import { existsSync, readFileSync } from "node:fs";
import { copyFile, readdir, stat, truncate } from "node:fs/promises";
import { create } from "@bufbuild/protobuf";
import { refusal, refusalOf } from "#api/refusal";
import type { Home } from "#cli/home";
import { FailureSchema } from "#proto/errand/common/v1/failure";
import { parseJson } from "#runtime/parse-json";

const maxLogBytes = 10 * 1024 * 1024;

/** Moves each full log to NAME.log.1. It is emptied in place, because its process holds it open. */
export async function rotateLogs(home: Home): Promise<void> {
  for (const name of await readdir(home.path("logs"))) {
    const file = home.path("logs", name);
    if (!name.endsWith(".log") || (await stat(file)).size < maxLogBytes) continue;
    await copyFile(file, `${file}.1`);
    await truncate(file);
  }
}

/** A program that knows why it cannot start says so in its last line. Of any other, the log is named. */
export function startFailed(home: Home, name: string): Error {
  const file = home.logFile(name);
  const log = existsSync(file) ? readFileSync(file, "utf8") : "";
  const lastLine = log.trimEnd().split("\n").at(-1) ?? "";
  const { refusal: cause } = Object(parseJson(lastLine));
  if (cause) return refusalOf(create(FailureSchema, cause));
  return refusal("START_FAILED", `${name} did not start. The cause is in ${file}.`);
}

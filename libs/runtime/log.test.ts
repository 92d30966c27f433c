import { closeSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { createLog } from "./log.ts";
import { logOutput } from "./log-output.ts";
import { enableTraceContext, traceCall, traceParent, traceRun } from "./telemetry/trace.ts";

function capture() {
  const lines = [];
  return { lines, log: createLog("test", { write: (line) => lines.push(line) }) };
}

test("the same trouble is logged once a minute, and other trouble at once", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { lines, log } = capture();
  for (const cause of ["refused", "refused", "reset"])
    log.warn({ err: new Error(cause) }, "will retry");
  expect(lines).toHaveLength(2);

  vi.advanceTimersByTime(60_000);
  log.warn({ err: new Error("refused") }, "will retry");
  expect(lines).toHaveLength(3);
});

test("a failed query is logged with its cause, and without its values", () => {
  const { lines, log } = capture();
  const detail = "Key (name)=(hunter2 - x) already exists.";
  const message = `insert into "task" ("name") values ('hunter2 - x') - duplicate key\n - detail: ${detail}`;
  log.error({ err: Object.assign(new Error(message), { detail }) }, "call failed");

  expect(JSON.parse(lines[0]).err.message).toBe(
    'insert into "task" ("name") values (… - duplicate key',
  );
  expect(lines[0]).not.toContain("hunter2");
});

test("a line names the run of the call that logs it, and not once that call is over", async () => {
  const { lines, log } = capture();
  enableTraceContext();
  const runId = "0b9e7f5c-3a41-4c8e-9d27-6f1e2a3b4c5d";
  const header = await traceRun(runId, "attempt", {}, async () => traceParent());
  let later;
  await traceCall(header, "call", async () => {
    log.info("during");
    later = sleep(1).then(() => log.info("after"));
  });
  await later;
  expect(lines.map((line) => JSON.parse(line).runId)).toEqual([runId, undefined]);
});

test("a line that cannot be written is dropped", () => {
  const unwritable = openSync(import.meta.filename, "r");
  onTestFinished(() => closeSync(unwritable));
  expect(() => createLog("test", logOutput(unwritable)).fatal("lost")).not.toThrow();
});

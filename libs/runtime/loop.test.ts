import { expect, onTestFinished, test, vi } from "vitest";
import { refusal } from "#api/refusal";
import { startLoop } from "./loop.ts";

function start(pass) {
  vi.useFakeTimers();
  const loop = startLoop({ warn() {} }, "working", pass);
  onTestFinished(() => loop.stop().finally(() => vi.useRealTimers()));
  return loop;
}

test("a wake ends a rest, and one during a pass brings the next straight after it", async () => {
  let passes = 0;
  const loop = start(async () => {
    if (++passes === 2) loop.wake();
    return 60_000;
  });
  await vi.advanceTimersByTimeAsync(1);
  loop.wake();
  await vi.advanceTimersByTimeAsync(1);
  expect(passes).toBe(3);
});

test("a loop is failing after many faults in a row, but not for an outage, and not once it works", async () => {
  let error = refusal("SERVICE_UNAVAILABLE", "Down.");
  const loop = start(async () => (error ? Promise.reject(error) : 1000));
  const isFailingLater = () => vi.advanceTimersByTimeAsync(20_000).then(loop.isFailing);
  expect(await isFailingLater()).toBe(false);
  error = new TypeError("x is undefined");
  expect(await isFailingLater()).toBe(true);
  error = undefined;
  expect(await isFailingLater()).toBe(false);
});

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { refusal } from "#api/refusal";
import { limitFaults, maxFaults } from "./faults.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const bug = () => Promise.reject(new TypeError("x is undefined"));
const databaseError = (code) => Object.assign(new Error("no"), { code });

function stage() {
  const attempt = limitFaults({ warn() {}, error() {} }, "working");
  const giveUp = vi.fn(async () => {});
  async function tryTimes(count, work, apartMs = 5000) {
    const results = [];
    for (let index = 0; index < count; index++) {
      results.push(await attempt("id", work, giveUp).catch(() => "thrown"));
      vi.advanceTimersByTime(apartMs);
    }
    return results;
  }
  return { tryTimes, giveUp };
}

test("work that keeps meeting a fault is given up", async () => {
  const { tryTimes, giveUp } = stage();
  expect(await tryTimes(maxFaults, bug)).toEqual([...Array(maxFaults - 1).fill(false), true]);
  expect(giveUp).toHaveBeenCalledOnce();
});

test("many faults within a moment end nothing, and a success starts the count again", async () => {
  const { tryTimes, giveUp } = stage();
  await tryTimes(100, bug, 10);
  await tryTimes(1, async () => {});
  await tryTimes(maxFaults - 1, bug);
  expect(giveUp).not.toHaveBeenCalled();
});

test.each([
  ["a service that is down", refusal("SERVICE_UNAVAILABLE", "Down.")],
  ["a database that is down", databaseError("ECONNREFUSED")],
  ["a full disk", databaseError("53100")],
  ["a database that is read-only during a failover", databaseError("25006")],
  ["a password that is being changed", databaseError("28P01")],
])("%s is waited for without a limit", async (_, error) => {
  const { tryTimes, giveUp } = stage();
  expect(await tryTimes(100, () => Promise.reject(error))).toEqual(Array(100).fill("thrown"));
  expect(giveUp).not.toHaveBeenCalled();
});

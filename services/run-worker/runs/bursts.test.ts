import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { watchBursts } from "./bursts.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a few runs are claimed at once, and a burst when it has all come", () => {
  const claim = vi.fn();
  const bursts = watchBursts(claim);
  bursts.noteQueued(3);
  expect([claim.mock.calls.length, bursts.mayClaim()]).toEqual([1, true]);
  bursts.noteQueued(250);
  expect([claim.mock.calls.length, bursts.mayClaim()]).toEqual([1, false]);
  vi.advanceTimersByTime(100);
  expect([claim.mock.calls.length, bursts.mayClaim()]).toEqual([2, true]);
});

test("a burst that goes on and on does not stop all runs", () => {
  const bursts = watchBursts(() => {});
  const turns = Array.from({ length: 100 }, () => {
    bursts.noteQueued(250);
    vi.advanceTimersByTime(50);
    return bursts.mayClaim();
  });
  expect(turns.filter(Boolean)).toHaveLength(2);
});

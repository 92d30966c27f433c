import { expect, test } from "vitest";
import { judgeReading } from "./judge-reading.ts";

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;

/** A service and its clock. `doubtMs` is how far the clock is ahead of the trusted time. */
function watched() {
  let now = new Date("2027-01-04T12:00Z");
  let state = { readAt: now, trustedAt: now, leapMs: 0, leaptTo: now, watchedMs: 0 };
  function read(byMs, ranMs) {
    now = new Date(now.getTime() + byMs);
    state = judgeReading(state, now, ranMs);
  }
  return {
    step: (byMs) => read(byMs, 0),
    restartAfter: (ms) => read(ms, undefined),
    run(ms, replicas = 1) {
      for (let n = 0; n < (ms / minute) * replicas; n++) read(minute / replicas, minute);
    },
    doubtMs: () => now - state.trustedAt,
  };
}

test("a clock that runs on, across short stops too, is trusted", () => {
  const clock = watched();
  clock.run(2 * hour);
  clock.restartAfter(20 * minute);
  expect(clock.doubtMs()).toBe(0);
});

test.each([30 * day, 3650 * day, -3650 * day])("a leap of %i ms and back leaves no trace", (ms) => {
  const clock = watched();
  clock.step(ms);
  clock.run(6 * day, 2);
  expect(clock.doubtMs()).toBe(ms);
  clock.step(-ms);
  expect(clock.doubtMs()).toBe(0);
});

test("neither restarts nor a second leap confirm a leap by themselves", () => {
  const [restarted, leapt] = [watched(), watched()];
  for (const clock of [restarted, leapt]) clock.step(400 * day);
  for (let n = 0; n < 50; n++) restarted.restartAfter(0);
  leapt.run(5 * minute);
  leapt.step(400 * day);
  expect([restarted.doubtMs(), leapt.doubtMs()]).toEqual([400 * day, 800 * day]);
});

test.each([
  [10 * hour, 10 * hour],
  [400 * day, 7 * day],
  [-hour, hour],
])("a leap of %i ms that is kept to is believed after %i ms", (ms, afterMs) => {
  const clock = watched();
  clock.step(ms);
  clock.run(afterMs - minute);
  expect(clock.doubtMs()).toBe(ms);
  clock.run(minute);
  expect(clock.doubtMs()).toBe(0);
});

test.each([0, 5 * minute, 8 * hour])("on for %i ms a day, the trusted time keeps up", (onMs) => {
  const clock = watched();
  for (let n = 0; n < 200; n++) {
    clock.restartAfter(day - onMs);
    clock.run(onMs);
    expect(clock.doubtMs()).toBeLessThan(15 * day);
  }
});

import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { checkClock } from "./clock.ts";
import { checkEvents } from "./events.ts";

const hour = 3_600_000;
const report = (more) => ({
  service: "scheduler",
  backlog: {},
  queues: [],
  failingWork: [],
  ...more,
});
const leapt = (ms) => report({ clockLeap: durationFromMs(ms) });

test.each([
  [leapt(0), "ok", "It reads"],
  [leapt(60 * hour), "ok", "It reads"],
  [leapt(720 * hour), "warning", "leapt ahead by 30 days"],
  [leapt(-hour), "warning", "gone back by 60 min"],
  [report({ backlog: { fired_early: 3 } }), "warning", "will not fire again: 3"],
])("the clock's finding %#", (one, state, words) => {
  expect(checkClock([report(), one])).toEqual({ state, message: expect.stringContaining(words) });
});

const queue = (more) => report({ queues: [{ topic: "outcomes", redelivered: 0, ...more }] });

test.each([
  [queue({ unacknowledged: 5 }), "ok", "None"],
  [queue({ redelivered: 2 }), "problem", 'scheduler has 2 events of "outcomes" unacknowledged'],
  [queue({ fault: "TIMEOUT" }), "problem", "cannot look at its queue"],
  [report({ backlog: { overdue_events: 1 } }), "problem", "an event that nobody has confirmed"],
  [report({ failingWork: ["deleting old rows"] }), "problem", "failing at deleting old rows"],
])("the events' finding %#", (one, state, words) => {
  expect(checkEvents([one])).toEqual({ state, message: expect.stringContaining(words) });
});

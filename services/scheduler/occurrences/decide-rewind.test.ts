import { durationFromMs, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { decideRewind } from "./decide-rewind.ts";

const at = (text) => new Date(`2027-${text}Z`);
const now = at("01-04T11:00:30");
const cron = (value) => ({ kind: { case: "cron", value }, timeZone: "UTC" });
const every = (minutes) => ({ kind: { case: "every", value: durationFromMs(minutes * 60_000) } });
const once = (text) => ({ kind: { case: "at", value: timestampFromDate(at(text)) } });

test.each([
  ["a daily task is due tomorrow again", cron("0 7 * * *"), "02-04T07:00", [], "01-05T07:00"],
  [
    "a time that fired is passed over",
    cron("30 11 * * *"),
    "01-05T11:30",
    ["01-04T11:30"],
    "01-05T11:30",
  ],
  ["a one-off that did not run is owed", once("01-14T09:00"), "", [], "01-14T09:00"],
  ["a one-off that ran is not", once("01-04T11:30"), "", ["01-04T11:30"], ""],
  ["a one-off of the past stays done", once("01-03T11:30"), "", [], ""],
  ["an interval keeps its rhythm", every(15), "02-03T11:05", [], "01-04T11:05"],
  ["an interval passes over one time", every(15), "01-04T12:05", ["01-04T11:05"], "01-04T11:20"],
  [
    "an interval keeps its pace",
    every(1),
    "01-04T12:01",
    ["01-04T11:01", "01-04T11:02"],
    "01-04T11:01:30",
  ],
  ["a long interval gets no extra run", every(360), "01-04T17:58", [], "01-04T17:58"],
  ["a time that is owed stays owed", cron("0 * * * *"), "01-04T11:00", [], "01-04T11:00"],
  ["a manual task has none", undefined, "", [], ""],
])("%s", (_name, cadence, next, fired, expected) => {
  const task = { cadence, nextDueAt: next ? at(next) : undefined, fired: fired.map(at) };
  expect(decideRewind(task, now)).toEqual(expected ? at(expected) : undefined);
});

test("a due time that came while the clock was ahead is still owed", () => {
  const missedFrom = at("01-04T11:00");
  const task = { cadence: cron("0 11 * * *"), nextDueAt: at("02-04T11:00"), fired: [], missedFrom };
  expect(decideRewind(task, now)).toEqual(missedFrom);
});

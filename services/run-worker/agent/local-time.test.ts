import { expect, test } from "vitest";
import { tellTime } from "./local-time.ts";

const due = Date.parse("2027-01-08T16:00-05:00");
const told = (now) => tellTime(Date.parse(now), "America/New_York", due);

test("a run that starts on the day that it was due, in its own zone, is told only the present", () => {
  expect(told("2027-01-08T23:30-05:00")).toBe(
    "It is Friday, 2027-01-08 23:30 in America/New_York.",
  );
});

test("a run that starts on a later day is told the day that it was due", () => {
  expect(told("2027-01-09T01:00-05:00")).toBe(
    "It is Saturday, 2027-01-09 01:00 in America/New_York. This run is late: its instruction was meant for Friday, 2027-01-08 16:00.",
  );
});

import { timestampFromDate } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { localTime } from "./output.ts";

test.each([
  ["Europe/Berlin", "2027-01-31T23:00:05.900Z", "2027-02-01 00:00:05"],
  ["Europe/Berlin", "2027-07-01T05:00:00Z", "2027-07-01 07:00:00"],
  ["Asia/Kathmandu", "2027-07-01T05:00:00Z", "2027-07-01 10:45:00"],
])("in %s, %s reads as %s", (zone, instant, expected) => {
  expect(localTime(timestampFromDate(new Date(instant)), zone)).toBe(expected);
});

test("without a zone, a time is in this machine's", () => {
  const noon = new Date(2027, 6, 1, 12, 30, 5);
  expect(localTime(timestampFromDate(noon))).toBe("2027-07-01 12:30:05");
});

import { expect, test } from "vitest";
import { dependsOnDate, namesDayAhead } from "./dated.ts";

test.each([
  ["Tell me what is due tomorrow.", true],
  ["Which certificates expire within two weeks?", true],
  ["List the events of the next 7 days.", true],
  ["Was steht morgen an?", true],
  ["今日の予定を教えて", true],
  ["Brief me on databases.", false],
  ["Tell me of new events.", false],
  ["Sum up what was posted yesterday.", false],
])("whether %j depends on the date: %s", (instruction, expected) => {
  expect(dependsOnDate(instruction)).toBe(expected);
});

test.each([
  ["Gas bill | 2027-01-09", true],
  ["Dentist | 9 January", true],
  ["Review, in 3 days", true],
  ["Tax return, due Friday", true],
  ["Rent | due 2026-12-01", true],
  ["Release notes | 2026-12-28", false],
  ["A post | 3h", false],
  ["A post from July 9", false],
  ["No time at all", false],
])("whether %j names a day ahead: %s", (text, expected) => {
  expect(namesDayAhead(text, Date.parse("2027-01-04T07:00Z"))).toBe(expected);
});

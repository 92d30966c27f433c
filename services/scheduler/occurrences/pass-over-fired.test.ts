import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { firstOwed } from "./pass-over-fired.ts";

const at = (time) => new Date(`2027-01-04T${time}Z`);
const hourly = { kind: { case: "cron", value: "0 * * * *" }, timeZone: "UTC" };
const everyTen = { kind: { case: "every", value: durationFromMs(600_000) } };
const onTime = (time) => ({ dueAt: at(time), isEarly: false });
const early = (time) => ({ dueAt: at(time), isEarly: true });

test.each([
  ["times that fired are not owed again", hourly, "07:00", [onTime("09:00")], "10:00"],
  ["an interval gets its rhythm back", everyTen, "07:03", [onTime("07:50")], "08:00"],
  ["early times are passed over", hourly, "07:00", [early("07:00"), early("08:00")], "09:00"],
  ["those before an early one are still owed", hourly, "07:00", [early("09:00")], "07:00"],
])("%s", (_name, cadence, first, fired, expected) => {
  expect(firstOwed(cadence, at(first), fired)).toEqual(at(expected));
});

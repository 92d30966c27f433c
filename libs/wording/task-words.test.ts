import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { OccurrenceStatus, TaskSchema, TaskState } from "#proto/errand/task/v1/task";
import { describeState, shortMonthWarning } from "./task-words.ts";

const { STARTED, SUCCEEDED, FAILED, CANCELLED, MISSED, SKIPPED, UNAUTHORIZED } = OccurrenceStatus;

test.each([
  ["done", [{ status: SUCCEEDED }]],
  ["done", [{ status: SUCCEEDED, manual: true }, { status: MISSED }]],
  ["running", [{ status: SKIPPED, manual: true }, { status: STARTED }]],
  ["failed", [{ status: FAILED }, { status: SUCCEEDED, manual: true }]],
  ["stopped", [{ status: CANCELLED }]],
  ["missed", [{ status: MISSED }]],
  ["missed", [{ status: SKIPPED }, { status: SUCCEEDED, manual: true }]],
  ["missed", [{ status: UNAUTHORIZED }]],
  ["over", []],
])("a one-off whose time has passed is %s after %j", (word, recentOccurrences) => {
  const definition = { cadence: { kind: { case: "at", value: {} } } };
  const task = create(TaskSchema, { state: TaskState.ACTIVE, definition, recentOccurrences });
  expect(describeState(task)).toBe(word);
});

test.each([
  ["0 9 31 * *", "31"],
  ["0 9 15,30 * *", "30"],
  ["0 9 29 * *", "29"],
  ["0 9 28 * *", undefined],
  ["0 9 30,L * *", undefined],
  ["0 9 31 12 *", undefined],
  ["30 9 * * *", undefined],
])("the cron %s is warned of for day %s", (value, day) => {
  const warning = shortMonthWarning({ kind: { case: "cron", value } });
  expect(warning && /no day (\d+)/.exec(warning)[1]).toBe(day);
});

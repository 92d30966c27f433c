import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { SignInSchema } from "#proto/errand/site/v1/sign_in_service";
import { expiryOf } from "./expiry.ts";
import { Feed } from "./feed.ts";

const minute = 60_000;

test.each([
  ["never opened", {}, 10, "Nobody opened"],
  ["left", { viewedAt: 2 * minute, touchedAt: 2 * minute }, 5, "was left"],
  ["closed", { viewedAt: minute - 9500, closedAt: minute - 10_000 }, 1, "tab was closed"],
  ["reloaded, and then left", { viewedAt: 2 * minute, closedAt: minute }, 5, "was left"],
  ["open but untouched", { viewedAt: 11 * minute, touchedAt: minute }, 11, "Nothing was entered"],
  ["in use", { viewedAt: 30 * minute, touchedAt: 30 * minute }, 30, "half an hour"],
])("a view that is %s ends on time, and no sooner", (_, facts, minutes, message) => {
  const attendance = { startedAt: 0, ...facts };
  expect(expiryOf(attendance, minutes * minute - 1)).toBeUndefined();
  expect(expiryOf(attendance, minutes * minute).message).toContain(message);
});

test("only a watcher of frames attends a view, and only until it goes", async () => {
  const feed = new Feed(create(SignInSchema));
  const watching = new AbortController();
  await feed.watch(false, watching.signal).next();
  expect(feed.viewedAt).toBeUndefined();

  await feed.watch(true, watching.signal).next();
  watching.abort();
  const leftAt = feed.viewedAt;
  await expect.poll(() => performance.now()).toBeGreaterThan(leftAt);
  expect(feed.viewedAt).toBe(leftAt);
});

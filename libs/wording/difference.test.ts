import { assert, constantFrom, property, string } from "fast-check";
import { expect, test } from "vitest";
import { findDifference } from "./difference.ts";

test("only whole words that differ are marked", () => {
  expect(findDifference("Tell me of chess daily.", "Tell me of cheese daily.")).toEqual({
    start: "Tell me of ",
    removed: "chess",
    added: "cheese",
    end: " daily.",
  });
});

test("both texts can be read whole from their difference", () => {
  const text = string({ unit: constantFrom("a", "b", " ", "\n", "😀") });
  assert(
    property(text, text, (before, after) => {
      const { start, removed, added, end } = findDifference(before, after);
      expect([start + removed + end, start + added + end]).toEqual([before, after]);
    }),
  );
});

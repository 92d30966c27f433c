import { expect, test } from "vitest";
import { countThatFit, jsonBytesOf, maxPageBytes } from "./weigh.ts";

test.each([
  [[], 0],
  [[1, 2, 3], 3],
  [[maxPageBytes - 1, 1, 1], 2],
  [[3 * maxPageBytes, 1], 1],
  [[1, 3 * maxPageBytes, 1], 1],
])("of items of %j bytes, %i make a page", (sizes, count) => {
  expect(countThatFit(sizes)).toBe(count);
});

test("text weighs what it takes in JSON, at any depth", () => {
  const value = { list: [{ text: '\u0001"長'.repeat(1000) }] };
  expect(jsonBytesOf(value)).toBeGreaterThanOrEqual(Buffer.byteLength(JSON.stringify(value)));
});

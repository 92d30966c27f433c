import { expect, test } from "vitest";
import { admit } from "./shares.ts";

/** One letter for each, which names its party. They asked in this order, a millisecond apart. */
const takers = (letters) => [...letters].map((party, since) => ({ party, since }));
const admitted = (waiting, holding, max = 8, now = 100) =>
  admit(takers(waiting), takers(holding), max, now)
    .map(({ party }) => party)
    .join("");

test("one party cannot take the last quarter, which goes to those that hold none", () => {
  expect(admitted("aaaaaaaa", "")).toBe("aaaaaa");
  expect(admitted("aabbcd", "aaaaaa")).toBe("bc");
  expect(admitted("d", "aaaaaabc")).toBe("");
});

test("when the last quarter is gone too, a party that holds none borrows one after a wait", () => {
  expect(admitted("abdde", "aaaaaabc", 8, 11_000)).toBe("de");
  expect(admitted("defgh", "aaaaaabc", 8, 11_000)).toBe("defg");
  expect(admitted("hi", "aabcdefg", 8, 11_000)).toBe("h");
  expect(admitted("b", "a", 1, 11_000)).toBe("");
});

test("the party that holds the fewest goes first, however late it asked", () => {
  expect(admitted("aaabbb", "aaab")).toBe("bb");
  expect(admitted("aaaaaabbbbbb", "")).toBe("ababab");
});

test("a cap too small to have a quarter is shared by order alone", () => {
  expect(admitted("aaa", "", 2)).toBe("aa");
  expect(admitted("aab", "a", 2)).toBe("b");
  expect(admitted("ba", "", 1)).toBe("b");
});

test("a party that was just served goes on, until another has waited twenty seconds", () => {
  const next = (servedAt) =>
    admit(
      [
        { party: "a", since: 0, servedAt },
        { party: "b", since: 1000 },
      ],
      [],
      1,
      servedAt,
    )[0].party;
  expect(next(15_000)).toBe("a");
  expect(next(22_000)).toBe("b");
});

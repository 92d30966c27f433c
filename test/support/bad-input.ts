import { createContext, Script } from "node:vm";
import fc from "fast-check";
import { expect } from "vitest";
import { failureOf } from "#api/refusal";

const call = new Script("read()");
const context = createContext();

/**
 * What `read` gives, as `{ value }`, or its refusal, as `{ reason, message }`. Any other error fails
 * the test. So does work that runs away: no timer of the test runner can stop a regular expression.
 */
export function outcomeOf(read) {
  try {
    return { value: call.runInContext(Object.assign(context, { read }), { timeout: 60_000 }) };
  } catch (error) {
    const { reason, message } = failureOf(error);
    if (reason === "INTERNAL") throw error;
    expect(message.length).toBeLessThanOrEqual(2000);
    return { reason, message };
  }
}

/** One of `samples` with up to three pieces replaced, by any characters or by some of `marks`. */
export function damaged(samples, marks) {
  const junk = fc.oneof(
    fc.string({ unit: "binary", maxLength: 3 }),
    fc.string({ unit: fc.constantFrom(...marks), maxLength: 4 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(6), junk), { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, changes]) =>
    changes.reduce((text, [place, cut, piece]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + piece + text.slice(at + cut);
    }, sample),
  );
}

/** A function that saves a text as an editor might: its own byte-order mark, line ends and blanks. */
export const editors = fc
  .record({
    start: fc.constantFrom("", "\ufeff", "\n", "\ufeff\r\n"),
    blanks: fc.constantFrom("", " ", "  \t"),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    end: fc.constantFrom("", "\n", "\r\n\r\n", "\n  \n"),
  })
  .map(
    ({ start, blanks, lineEnd, end }) =>
      (text) =>
        start + text.trimEnd().replaceAll("\n", blanks + lineEnd) + end,
  );

/** `unit` over and over, to at most `length` characters. */
export const flood = (unit, length) => unit.repeat(length / unit.length);

export const MiB = 2 ** 20;

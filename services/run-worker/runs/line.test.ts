import { expect, onTestFinished, test, vi } from "vitest";
import { Line } from "./line.ts";

/** Owners are written "tenant/principal". */
function stage(slots) {
  const line = new Line(slots);
  const working = [];
  const nameOf = ({ tenant, principal }) => `${tenant}/${principal}`;
  const countOf = (name, count) => {
    const [tenant, principal] = name.split("/");
    return { tenant, principal, count };
  };
  function start() {
    const granted = line.shareOut(working);
    for (const one of granted) working.push(...Array(one.count).fill(one));
    return Object.fromEntries(granted.map((one) => [nameOf(one), one.count]));
  }
  return {
    working,
    start,
    arrive(counts) {
      for (const [name, count] of Object.entries(counts)) line.add(countOf(name, count));
      return start();
    },
    recount: (counts) => line.recount(Object.entries(counts).map((one) => countOf(...one))),
    /** Ends the oldest run so many times, and returns who started meanwhile. */
    endRuns: (count) =>
      Array.from({ length: count }).flatMap(() => {
        working.shift();
        return Object.keys(start());
      }),
    heldBy: (start) => working.filter((one) => nameOf(one).startsWith(start)).length,
  };
}

const many = (count, nameOf, runs) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [nameOf(index), runs]));

test("a lone owner gets every slot, and no more", () => {
  const { arrive, start } = stage(32);
  expect(arrive({ "a/1": 64 })).toEqual({ "a/1": 32 });
  expect(start()).toEqual({});
});

test.each(["b/1", "a/2"])("%s starts at once, though another owner holds every slot", (other) => {
  const { arrive } = stage(32);
  arrive({ "a/1": 64 });
  expect(arrive({ [other]: 64 })).toEqual({ [other]: 4 });
});

test("as runs end, two owners come to share the slots, and what was borrowed is given back", () => {
  const { arrive, endRuns, heldBy, working } = stage(32);
  arrive({ "a/1": 1000 });
  arrive({ "b/1": 1000 });
  endRuns(100);
  expect(working).toHaveLength(32);
  expect(Math.abs(heldBy("a/") - 16)).toBeLessThanOrEqual(4);
});

test("a tenant gains nothing by having many principals", () => {
  const { arrive, heldBy } = stage(32);
  arrive({ ...many(50, (index) => `a/${index}`, 100), "b/1": 100 });
  expect([heldBy("a/"), heldBy("b/")]).toEqual([16, 16]);
});

test("a tenant starts though another's principals have borrowed all that they can", () => {
  const { arrive, working } = stage(32);
  arrive({ "a/hog": 64 });
  arrive(many(50, (index) => `a/${index}`, 100));
  expect(working).toHaveLength(48);
  expect(arrive({ "b/1": 5 })).toEqual({ "b/1": 1 });
  arrive(many(50, (index) => `c${index}/1`, 100));
  expect(working).toHaveLength(64);
});

test("owners with equal shares borrow nothing, and each has a turn before any has a second", () => {
  const { arrive, endRuns, working } = stage(32);
  const first = arrive(many(50, (index) => `t${index}/1`, 100));
  expect(Object.values(first)).toEqual(Array(8).fill(4));
  expect(new Set([...Object.keys(first), ...endRuns(42 * 4)]).size).toBe(50);
  expect(working).toHaveLength(32);
});

test.each(["new/1", "t0/2"])("%s starts soon, though eight owners' slow runs stay", (other) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { arrive, start } = stage(32);
  arrive(many(8, (index) => `t${index}/1`, 100));
  expect(arrive({ [other]: 9 })).toEqual({});
  vi.advanceTimersByTime(6000);
  expect(start()).toEqual({ [other]: 1 });
});

test("with one slot, owners take turns, and a newcomer is next", () => {
  const { arrive, endRuns } = stage(1);
  arrive({ "a/1": 9 });
  expect(arrive({ "b/1": 9, "a/2": 9 })).toEqual({});
  expect(endRuns(4)).toEqual(["b/1", "a/2", "b/1", "a/1"]);
});

test("a recount drops those who no longer wait, and keeps the others' places", () => {
  const { arrive, recount, endRuns } = stage(1);
  arrive({ "a/1": 1, "b/1": 1, "c/1": 1, "d/1": 1 });
  recount({ "e/1": 1, "d/1": 1, "c/1": 1 });
  expect(endRuns(4)).toEqual(["c/1", "d/1", "e/1"]);
});

import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { batched } from "./batched.ts";
import { currentRunId, enableTraceContext, traceRun } from "./telemetry/trace.ts";

test("calls that come together share batches, and each gets its own result", async () => {
  const batches = [];
  const double = batched(2, async (items) => {
    batches.push(items);
    return items.map((item) => item * 2);
  });
  expect(await Promise.all([1, 2, 3].map(double))).toEqual([2, 4, 6]);
  expect(batches).toEqual([[1, 2], [3]]);
});

test("an item that fails its batch fails alone", async () => {
  const check = batched(10, async (items) => {
    if (items.includes("bad")) throw new Error("corrupt");
    return items;
  });
  expect(await Promise.allSettled(["a", "bad", "b"].map(check))).toMatchObject([
    { value: "a" },
    { reason: { message: "corrupt" } },
    { value: "b" },
  ]);
});

test("a batch that never ends does not stop the next", async () => {
  const ask = batched(1, (items) =>
    items.includes("frozen") ? new Promise(() => {}) : Promise.resolve(items),
  );
  void ask("frozen");
  expect(await ask("next")).toBe("next");
});

test("only a lone call's work is in its run's trace", async () => {
  enableTraceContext();
  const [a, b, c] = [randomUUID(), randomUUID(), randomUUID()];
  const whose = batched(10, async (items) => items.map(() => currentRunId()));
  const askFor = (runId) => traceRun(runId, "attempt", {}, () => whose(undefined));
  expect(await askFor(a)).toBe(a);
  expect(await Promise.all([b, c].map(askFor))).toEqual([undefined, undefined]);
});

test("calls that come one after another go together, if batches are kept apart", async () => {
  const batches = [];
  const note = batched(10, async (items) => void batches.push(items), 200);
  await note(1);
  const second = note(2);
  for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
  await Promise.all([second, note(3)]);
  expect(batches).toEqual([[1], [2, 3]]);
});

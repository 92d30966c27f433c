import { expect, test } from "vitest";
import { watchRun } from "./watch-run.ts";

test("the stream of a run that has ended is read to its end, so that its connection is let go", async () => {
  const run = { outcome: { answer: "Done." } };
  let isDrained = false;
  async function* stream() {
    yield { event: { case: "run", value: run } };
    isDrained = true;
  }
  expect(await watchRun({ watchRun: stream }, "id", () => {})).toBe(run);
  expect(isDrained).toBe(true);
});

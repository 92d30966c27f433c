import { expect, test, vi } from "vitest";
import { createSchedulingPass } from "./start-due.ts";

test("with its only task 40 days away, a pass starts nothing and rests for a few seconds", async () => {
  const at = new Date(Date.now() + 40 * 86_400_000);
  const raw = async () => ({
    fields: [{ name: "at" }, { name: "now" }],
    rows: [{ at, now: new Date() }],
  });
  const transact = vi.fn();

  expect(await createSchedulingPass({ getTransactionContext: () => ({ raw }) }, transact)()).toBe(
    5000,
  );
  expect(transact).not.toHaveBeenCalled();
});

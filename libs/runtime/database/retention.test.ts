import { expect, test } from "vitest";
import { startRetention } from "./retention.ts";

/** A rule over `count` rows that are all old enough, which notes each cut-off that it is given. */
function ruleOver(count, days) {
  const rule = { days, left: count, cutOffs: [] };
  rule.deleteBatch = async (_db, cutOff, limit) => {
    const deleted = Math.min(limit, rule.left);
    rule.cutOffs.push(cutOff);
    rule.left -= deleted;
    return deleted;
  };
  return rule;
}

/** A database whose clock has just leapt that many days ahead. */
function clockAhead(days) {
  const at = new Date();
  const now = new Date(Date.now() + days * 86_400_000);
  const row = { read_at: at, trusted_at: at, leap_ms: 0, leapt_to: at, watched_ms: 0, now };
  const raw = async () => ({ fields: Object.keys(row).map((name) => ({ name })), rows: [row] });
  return { getTransactionContext: () => ({ raw }) };
}

test("one rule's backlog is worked off in batches, beside the others, before the hour's rest", async () => {
  const [backlog, few] = [ruleOver(1200, 30), ruleOver(3, 7)];
  let pass;
  startRetention({ db: clockAhead(3650), loop: (_name, given) => (pass = given) }, [backlog, few]);

  expect(await pass()).toBeLessThan(1000);
  expect([backlog.left, few.left]).toEqual([700, 0]);
  expect(await pass()).toBeLessThan(1000);
  expect(await pass()).toBe(3_600_000);
  expect(backlog.left).toBe(0);
  const daysAgo = ({ cutOffs: [cutOff] }) => Math.round((Date.now() - cutOff) / 86_400_000);
  expect([backlog, few].map(daysAgo)).toEqual([30, 7]);
});

import type { Database } from "#runtime/database/database";
import type { RetentionRule } from "#runtime/database/retention";
import { sql } from "#runtime/database/sql";
import { type Step, StepRow, Trimming } from "../agent/transcript.ts";
import { withoutCopies, withoutPages } from "./old-steps.ts";

type Trim = (steps: Step[], answer: string) => Step[];

/** An ended run's steps lose their copies at the next sweep, and their pages after `pageDays`. */
export function stepRetention(pageDays: number): RetentionRule[] {
  return [
    trimSteps(pageDays, Trimming.pages, withoutPages),
    trimSteps(0, Trimming.copies, (steps) => steps.map(withoutCopies)),
  ];
}

function trimSteps(days: number, trimmed: number, trim: Trim): RetentionRule {
  return {
    days,
    async deleteBatch(db, cutOff, limit) {
      // An index would cost every run a write, to save an hourly walk over short rows.
      const runs = await sql<{ id: string }>(db)`
        select run.id from step join run on run.id = step.run_id
        where step.number = 0 and step.trimmed < ${trimmed} and run.finished_at < ${cutOff}
        limit ${limit}`;
      for (const { id } of runs) await db.transactional((tx) => trimRun(tx, id, trimmed, trim));
      return runs.length;
    },
  };
}

async function trimRun(tx: Database, runId: string, trimmed: number, trim: Trim): Promise<void> {
  // The lock keeps another replica from writing back pages that this one removes.
  const [run] = await sql<{ answer?: string }>(tx)`
    select outcome ->> 'answer' as answer from run where id = ${runId} for no key update`;
  const where = { runId, trimmed: { $lt: trimmed } };
  const rows = await tx.find(StepRow, where, { orderBy: { number: "asc" } });
  const steps = trim(
    rows.map(({ content }) => content),
    run?.answer ?? "",
  );
  for (const [index, content] of steps.entries())
    await tx.nativeUpdate(StepRow, { runId, number: rows[index]?.number }, { content, trimmed });
  const dropped = rows.slice(steps.length).map(({ number }) => number);
  if (dropped.length > 0) await tx.nativeDelete(StepRow, { runId, number: dropped });
}

import { refusal } from "#api/refusal";
import type { Caller } from "#proto/errand/common/v1/caller";
import type {
  WatchRunRequest,
  WatchRunResponse,
} from "#proto/errand/conversation/v1/conversation_service";
import type { Database } from "#runtime/database/database";
import { StepRow } from "../agent/transcript.ts";
import { findRunRow, toRun } from "../conversations/find-run.ts";
import type { FollowDraft } from "./live-drafts.ts";
import { RunFeed } from "./run-feed.ts";

/** Signals can be lost, so the database is looked at this often in any case. */
const backstopMs = 2000;
/** How long an admitted run may take to arrive here. */
const arrivalMs = 10_000;
/** Steps hold whole pages, and a watcher that stalls keeps those that were read for it. */
const stepsAtOnce = 4;

/**
 * Steps and states are read from the database, which is what makes the stream resumable. The next
 * event is made only when the watcher has taken the last, so one that fell behind skips to the present.
 */
export async function* watchRun(
  { db, followDraft }: { db: Database; followDraft: FollowDraft },
  caller: Caller,
  request: WatchRunRequest,
  signal: AbortSignal,
): AsyncGenerator<Pick<WatchRunResponse, "event">> {
  const runId = request.id.toLowerCase();
  const news = { isStored: true, isDrafted: false, announce() {} };
  function wake(isStored: boolean): void {
    news[isStored ? "isStored" : "isDrafted"] = true;
    news.announce();
  }
  const live = followDraft(runId, wake);
  const timer = setInterval(wake, backstopMs, true);
  // A watcher may hang up while it is being written to, and then this generator is never resumed.
  function leave(): void {
    clearInterval(timer);
    signal.removeEventListener("abort", leave);
    live.leave();
    news.announce();
  }
  signal.addEventListener("abort", leave);
  const startedAt = performance.now();
  const feed = new RunFeed(request.afterStep, live.draft);

  async function look() {
    const row = await findRunRow(db, caller, runId);
    if (!row && (feed.run || performance.now() - startedAt > arrivalMs))
      throw refusal("RUN_NOT_FOUND", "There is no such run.");
    if (!row) return [];
    if (!row.finishedAt) live.fillGap();
    const unread = { runId, number: { $gte: feed.nextStep } };
    const steps = await db.find(StepRow, unread, {
      orderBy: { number: "asc" },
      limit: stepsAtOnce,
    });
    if (steps.length < stepsAtOnce) return feed.takeStored(toRun(row), steps, row.interruptedDraft);
    wake(true);
    return feed.takeSteps(steps);
  }

  try {
    while (!signal.aborted && !feed.run?.outcome) {
      if (!news.isStored && !news.isDrafted)
        await new Promise<void>((resolve) => (news.announce = resolve));
      const { isStored } = news;
      news.isStored = news.isDrafted = false;
      for (const event of isStored ? await look() : feed.takeDraft()) yield { event };
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    leave();
  }
}

// What Errand does beyond answering a call. The loops that run hourly show among the heaviest statements.
import { setTimeout as sleep } from "node:timers/promises";
import { watchRun } from "#api/watch-run";
import { serviceNames } from "#runtime/service-names";
import { prompts } from "./furnish.ts";

async function toTheEnd({ api }, runId) {
  const { outcome } = await watchRun(api.runs, runId, () => {});
  if (outcome.failure) throw new Error(outcome.failure.message);
}

/** The task forgets what it has just seen, or it would find nothing new and stop before the model. */
async function briefingOf(home, task) {
  await home.sql(
    "delete from errand_run_worker.seen_item where task_id = $1 and seen_at > now() - interval '1 hour'",
    [task],
  );
  return async () => toTheEnd(home, (await home.api.tasks.runTask({ task })).occurrence.id);
}

export const workCases = {
  "a briefing of 100 posts": (home) => briefingOf(home, home.has.task.id),
  async "a task's first briefing after long silence"(home) {
    const { id } = home.has.tasks.at(-1);
    await home.sql(
      `update errand_run_worker.run set outcome = (outcome - 'answer') || '{"nothingNew": true}'
       where outcome ? 'answer' and id in (select id from errand_scheduler.occurrence where task_id = $1)`,
      [id],
    );
    return briefingOf(home, id);
  },
  "a reply in a long conversation": (home) => async () => {
    const message = { conversationId: home.has.talk.conversationId, text: prompts.talk };
    await toTheEnd(home, (await home.api.conversations.sendMessage(message)).runId);
  },
  "a scrape of the metrics":
    ({ metricsPort }) =>
    async () => {
      for (const index of serviceNames.keys())
        await (await fetch(`http://127.0.0.1:${metricsPort + index}/metrics`)).text();
    },
  "an idle second": () => () => sleep(1000),
};

for (const plan of Object.values(workCases)) plan.targetMs = null;

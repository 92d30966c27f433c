import { allPages } from "#api/all-pages";
import { assertDefined } from "#api/assert-defined";
import { TaskSchema } from "#proto/errand/task/v1/task";
import { describeCadence, describeOutcome, describeState } from "#wording/task-words";
import { openClient } from "../../open-client.ts";
import { localTime, table } from "../../output.ts";
import { plainJson } from "../../plain-json.ts";

export async function list({ site, all }: { site?: string; all?: boolean }) {
  const client = openClient();
  const browserProfileId = site && (await client.sites.getSite({ site })).site?.id;
  const tasks = await allPages(
    (page) => client.tasks.listTasks({ page, browserProfileId, includeCancelled: all }),
    ({ tasks }) => tasks,
  );
  const rows = tasks.map((task) => {
    const { name, cadence } = assertDefined(task.definition);
    const [last] = task.recentOccurrences;
    return [
      name,
      describeState(task),
      describeCadence(cadence),
      localTime(task.nextDueAt, cadence?.timeZone || undefined),
      last ? describeOutcome(last) : "",
    ];
  });
  return {
    get json() {
      return { tasks: tasks.map((task) => plainJson(TaskSchema, task)) };
    },
    text: table(
      ["name", "state", "cadence", "next", "last"],
      rows,
      "No tasks yet. Save one with `errand task add`.",
    ),
  };
}

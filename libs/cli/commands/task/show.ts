import { assertDefined } from "#api/assert-defined";
import { type Revision, RevisionSchema } from "#proto/errand/task/v1/task";
import { changedFields } from "#tasks/task-changes";
import { describeOutcome } from "#wording/task-words";
import { openClient } from "../../open-client.ts";
import { details, localTime } from "../../output.ts";
import { plainJson } from "../../plain-json.ts";
import { describeTask } from "./describe.ts";

export async function show(name: string) {
  const client = openClient();
  const task = assertDefined((await client.tasks.getTask({ task: name })).task);
  const [{ json, lines }, { revisions }] = await Promise.all([
    describeTask(client, task),
    client.tasks.listRevisions({ task: task.id }),
  ]);
  const zone = task.definition?.cadence?.timeZone || undefined;
  const recent = task.recentOccurrences.map((occurrence) =>
    [localTime(occurrence.dueAt, zone), describeOutcome(occurrence)].join("  "),
  );
  const edits = revisions.map((revision, index) =>
    [
      revision.number,
      localTime(revision.createdAt, zone),
      describeEdit(revision, revisions[index + 1]),
    ].join("  "),
  );
  const all = details({
    Name: task.definition?.name,
    ...lines,
    Recent: recent.join("\n"),
    Revisions: edits.join("\n"),
  });
  return {
    json: { ...json, revisions: revisions.map((revision) => plainJson(RevisionSchema, revision)) },
    text: [all, ...json.warnings].join("\n\n"),
  };
}

function describeEdit({ number, definition }: Revision, previous: Revision | undefined): string {
  if (number === 1) return "created";
  if (!definition || !previous?.definition) return "edited";
  return `changed ${changedFields(previous.definition, definition).join(", ")}`;
}

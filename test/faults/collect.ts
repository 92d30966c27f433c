import { durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { allPages } from "#api/all-pages";
import { toWord } from "#api/enum-words";
import { failureOf } from "#api/refusal";
import { RunStatusSchema } from "#proto/errand/conversation/v1/conversation_service";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { OccurrenceStatusSchema } from "#proto/errand/task/v1/task";

/** `map`, a few at a time. */
export async function inTurns(items, map, atOnce = 8) {
  const results = [];
  const queue = items.entries();
  const work = async () => {
    for (const [index, item] of queue) results[index] = await map(item);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return results;
}

function listAll({ ask }, field, list) {
  return allPages(
    (page) => ask((api) => list(api, page)),
    (response) => response[field],
  );
}

export const listTasks = (owner) =>
  listAll(owner, "tasks", (api, page) => api.tasks.listTasks({ page }));

/** What the public API, the site's click log and the receiver show, as plain data for the checker. */
export async function collect(owner, world) {
  const tasks = await inTurns(await listTasks(owner), (task) => withOccurrences(owner, task));
  const notices = await listAll(owner, "notices", (api, page) =>
    api.inbox.listNotices({ page, kinds: [NoticeKind.BRIEFING] }),
  );
  return {
    acceptedTaskIds: owner.accepted.taskIds,
    tasks,
    briefings: notices.map(({ conversationId, body }) => ({ occurrenceId: conversationId, body })),
    deliveries: owner.receiver
      .got("owner")
      .filter(({ json }) => json.type === "notice.briefing")
      .map(({ headers, json: { data } }) => ({
        id: headers["webhook-id"],
        occurrenceId: data.conversationId,
        body: data.markdown,
      })),
    messages: await inTurns([...owner.accepted.messages], (one) => withRuns(owner, one)),
    // A chore is judged by the writes that its form makes.
    clicks: world.clicks.filter(({ path }) => !path.startsWith("/timesheet")),
  };
}

async function withOccurrences(owner, { id, createdAt, definition }) {
  const { kind } = definition.cadence;
  const everyMs = kind.case === "every" ? durationMs(kind.value) : undefined;
  const occurrences = await listAll(owner, "occurrences", (api, page) =>
    api.tasks.listOccurrences({ task: id, page }),
  );
  return {
    id,
    firstDue: everyMs ? timestampMs(createdAt) + everyMs : timestampMs(kind.value),
    everyMs,
    pause: owner.pauses[id],
    viewer: owner.accepted.sites.find((site) => site.id === definition.browserProfileId)?.name,
    occurrences: occurrences.map(({ id, dueAt, status, missedCount, failure }) => ({
      id,
      dueAt: timestampMs(dueAt),
      status: toWord(OccurrenceStatusSchema, status),
      missedCount,
      reason: failure?.reason,
    })),
  };
}

/** Each message is the only one of its conversation, which an occurrence may have begun. */
async function withRuns(owner, { conversationId, runId, text, follows }) {
  const runs = await listAll(owner, "runs", (api, page) =>
    api.runs.listRuns({ conversationId, page }),
  ).catch((error) => (failureOf(error).reason.endsWith("_NOT_FOUND") ? [] : Promise.reject(error)));
  return {
    conversationId,
    runId,
    text,
    follows,
    runs: runs
      .filter(({ id }) => id === runId || id !== conversationId)
      .map(({ id, status, outcome, wait }) => ({
        id,
        status: toWord(RunStatusSchema, status),
        answer: outcome?.answer,
        reason: (outcome?.failure ?? wait)?.reason,
      })),
  };
}

/** A read is refused unless the stored sign-in still opens the site, as the same account. */
export function trySignIns({ accepted, ask }) {
  return inTurns(accepted.sites, ({ id, name }) =>
    ask((api) => api.sites.readSite({ site: id, items: 1 }, { timeoutMs: 90_000 })).then(
      () => ({ name }),
      (error) => ({ name, refusal: failureOf(error).reason }),
    ),
  );
}

import { randomUUID } from "node:crypto";
import { type Owner, ownerKey, ownerOf } from "#directory/directory";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import type { Emit } from "#runtime/events/outbox";
import type { EventOf, Topic } from "#runtime/events/topics";
import { raiseNotices } from "./raise-notices.ts";

/** What the owners have missed. The scheduler tells of a lost outcome, when the occurrence expires. */
const missed: Partial<Record<Topic, string>> = {
  occurrences: "start a task's run",
  admissions: "take up a message, or your answer to an approval",
  notices: "tell you of a task's trouble",
  waits: "tell you that a run waits for your approval",
  "notices-for-channels": "send a notice to your channels, though it is in the inbox",
};

/** Tells the owners whom an event names that it has been set aside. */
export async function tellOfSetAside(
  tx: Database,
  emit: Emit,
  topic: Topic,
  event: EventOf<Topic>,
) {
  const what = missed[topic];
  if (!what) return;
  const named: Owner[] =
    "notices" in event
      ? event.notices
      : event.$typeName === "errand.event.v1.RunsReady"
        ? event.runs
        : [];
  const owners = new Map(named.map((owner) => [ownerKey(owner), ownerOf(owner)]));
  const notices = [...owners.values()].map((owner) => ({
    id: randomUUID(),
    ...owner,
    kind: NoticeKind.FAILURE,
    title: "Errand",
    reason: "INTERNAL",
    body: `Errand could not ${what}, because it kept hitting a fault of its own. Its logs have the cause. It tries again when it is restarted.`,
  }));
  // The messenger would refuse this notice as it did that one, and so on without end.
  await raiseNotices(tx, topic === "notices-for-channels" ? () => {} : emit, notices);
}

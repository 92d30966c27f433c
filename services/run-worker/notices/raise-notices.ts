import { randomUUID } from "node:crypto";
import { assertDefined } from "#api/assert-defined";
import { ownerOf } from "#directory/directory";
import { NotifyMode } from "#proto/errand/channel/v1/delivery";
import type { Failure } from "#proto/errand/common/v1/failure";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import { type Outcome, RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import type { NoticesRaised } from "#proto/errand/event/v1/event";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import type { Database } from "#runtime/database/database";
import { insertUnlessKnown } from "#runtime/database/insert";
import type { Emit } from "#runtime/events/outbox";
import { isOutsideTrouble } from "#tasks/outside-trouble";
import { aboutRun } from "./about-run.ts";
import { forwardNotices } from "./forward-notices.ts";
import { NoticeRow, type Routable } from "./notice-row.ts";
import { dropRepeats, endTrouble, forgetAcceptedPages } from "./trouble.ts";
import { endEarlierWaits, withWaitingRun } from "./waits.ts";

/**
 * Every notice is made here, in one transaction with its event for the messenger. Its id is that of its cause,
 * so raising it again changes nothing.
 */
export async function raiseNotices(tx: Database, emit: Emit, raised: Routable[]): Promise<void> {
  if (raised.length === 0) return;
  const notices = await Promise.all(raised.map((notice) => withWaitingRun(tx, notice)));
  const now = Date.now();
  const fresh = await insertNotices(tx, notices, new Date(now));
  // A moment earlier, so that the run's own result stays the newest notice.
  const recoveries = await insertNotices(tx, await endTrouble(tx, fresh), new Date(now - 1));
  await endEarlierWaits(tx, fresh);
  await forgetAcceptedPages(tx, fresh);
  await forwardNotices(tx, emit, [...recoveries, ...fresh]);
  await dropRepeats(tx, fresh);
}

/** Returns those that had not been raised before. */
async function insertNotices(db: Database, notices: Routable[], createdAt: Date) {
  if (notices.length === 0) return [];
  const rows = notices.map(
    ({
      notify: _notify,
      channels: _channels,
      isOutsideTrouble: _outside,
      isReply: _reply,
      ...notice
    }) => ({
      ...notice,
      read: notice.kind === NoticeKind.NOTHING_NEW,
      createdAt,
    }),
  );
  const unseen = new Set((await insertUnlessKnown(db, NoticeRow, rows)).map(({ id }) => id));
  return notices.filter(({ id }) => unseen.delete(id)).map((notice) => ({ ...notice, createdAt }));
}

export function noticesOfEvent(event: NoticesRaised): Routable[] {
  return event.notices.map((owned) => {
    const { id, kind, title, body, reason, nextStep, taskId, conversationId, siteId } =
      assertDefined(owned.notice);
    return {
      id,
      ...ownerOf(owned),
      kind,
      title,
      body,
      reason,
      nextStep,
      taskId,
      conversationId,
      siteId,
      channels: owned.channels,
      isOutsideTrouble: kind === NoticeKind.FAILURE && isOutsideTrouble({ reason }),
    };
  });
}

/** A task's result, and any failure. An answer to a message is read in its conversation. */
export function noticesOfOutcome(
  seed: Seed,
  { status, failure, answer, nothingNew, usage, missingSources, result, notes }: Outcome,
): Routable[] {
  const about = { id: seed.runId, ...aboutRun(seed) };
  if (status === RunStatus.FAILED && failure) {
    return [
      {
        ...about,
        kind: NoticeKind.FAILURE,
        reason: failure.reason,
        body: failure.message,
        nextStep: failure.nextStep,
        isOutsideTrouble: isOutsideTrouble(failure, usage),
      },
    ];
  }
  if (status !== RunStatus.SUCCEEDED || !seed.task) return [];
  // The sites that were read had no news, and the others' trouble has notices of its own.
  const hasNoNews = missingSources.length > 0 && !usage?.steps;
  if (hasNoNews && seed.task.notify !== NotifyMode.ALWAYS) return [];
  return [
    {
      ...about,
      kind: nothingNew ? NoticeKind.NOTHING_NEW : NoticeKind.BRIEFING,
      reason: "",
      body: answer,
      result,
      notes,
    },
  ];
}

/**
 * A run that acted and then failed or was stopped has no answer that could tell of the action. So it
 * always gets a notice, which is never dropped as a repeat of earlier trouble.
 */
export function noticeOfActingCutShort(seed: Seed, { status, failure }: Outcome): Routable {
  const cause = status === RunStatus.CANCELLED ? undefined : failure;
  return {
    id: seed.runId,
    ...aboutRun(seed),
    kind: NoticeKind.FAILURE,
    reason: cause?.reason ?? "RUN_CANCELLED",
    body: `${cause?.message ?? "The run was stopped."} It had already acted on a page.`,
    nextStep: cause?.nextStep,
  };
}

export function noticeOfSignInWait(seed: Seed, { reason, message, nextStep }: Failure): Routable {
  return {
    id: randomUUID(),
    ...aboutRun(seed),
    kind: NoticeKind.WAITING,
    reason,
    body: message,
    nextStep,
  };
}

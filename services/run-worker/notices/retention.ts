import { thinQuietChecks } from "#runtime/database/quiet-checks";
import { keepRows, type RetentionRule } from "#runtime/database/retention";
import { fragment } from "#runtime/database/sql";

export function noticeRetention(days: number): RetentionRule[] {
  const time = fragment`created_at`;
  return [
    ...[fragment`notice`, fragment`outage`].map((table) => keepRows(days, { table, time })),
    // Only an unchanged check has a notice and no conversation.
    thinQuietChecks(fragment`notice`, fragment`kind = 'nothing-new' and conversation_id is null`),
  ];
}

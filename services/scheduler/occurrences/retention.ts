import { thinQuietChecks } from "#runtime/database/quiet-checks";
import { keepRows, type RetentionRule } from "#runtime/database/retention";
import { fragment } from "#runtime/database/sql";

/** An occurrence that has not ended is kept, however old it is. */
export function occurrenceRetention(days: number): RetentionRule {
  return keepRows(days, {
    table: fragment`occurrence`,
    time: fragment`created_at`,
    only: fragment`status <> 'started'`,
  });
}

/** A check that called no model has no run left to show. One with a key must still replay. */
export const quietCheckRetention = thinQuietChecks(
  fragment`occurrence`,
  fragment`nothing_new and usage ->> 'steps' is null and missing_sources is null and idempotency_key is null`,
);

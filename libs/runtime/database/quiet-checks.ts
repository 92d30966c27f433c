import { keepRows, type RetentionRule } from "./retention.ts";
import { type Fragment, fragment } from "./sql.ts";

const everyCheckDays = 30;

/**
 * A watch may check every few minutes for years. After a month, of a task's rows in `table` that meet
 * `isQuiet`, only each day's last is kept. The table needs an index on (task_id, created_at).
 */
export function thinQuietChecks(table: Fragment, isQuiet: Fragment): RetentionRule {
  return keepRows(everyCheckDays, {
    table,
    time: fragment`created_at`,
    only: fragment`${isQuiet} and (
      select true from ${table} as later
      where later.task_id = ${table}.task_id and ${isQuiet} and later.created_at > ${table}.created_at
        and later.created_at < date_trunc('day', ${table}.created_at, 'UTC') + interval '24 hours'
      limit 1)`,
  });
}

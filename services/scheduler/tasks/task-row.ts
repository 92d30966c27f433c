import { FailureSchema } from "#proto/errand/common/v1/failure";
import { TaskStateSchema } from "#proto/errand/task/v1/task";
import {
  defineRow,
  enumColumn,
  messageColumn,
  ownedColumns,
  type RowOf,
} from "#runtime/database/columns";

export const TaskRow = defineRow("Task", (p) => ({
  id: p.uuid().primary(),
  ...ownedColumns(),
  /** A copy of the current definition's name, for look-up and uniqueness. */
  name: p.text(),
  state: enumColumn(TaskStateSchema),
  revision: p.integer(),
  /** Set only while the task is active. */
  nextDueAt: p.datetime().nullable(),
  /** When `nextDueAt` last changed. A trigger writes it. If it is still to come, the clock has been set back. */
  timedAt: p.datetime(),
  /** While the previous run may yet end, a due time waits until this. */
  heldUntil: p.datetime().nullable(),
  /** The later of the two above. PostgreSQL generates it, so it is never written. */
  fireAt: p.datetime().nullable(),
  failuresInARow: p.integer().fieldName("failures_in_a_row"),
  /** How many of the failures in a row were the site's or the machine's. */
  outsideFailures: p.integer(),
  /** When the first of the failures in a row was counted. */
  failingSince: p.datetime().nullable(),
  pauseCause: messageColumn(FailureSchema).nullable(),
  /** A sign-out paused it, so the next sign-in to its site resumes it. */
  awaitsSignIn: p.boolean(),
  idempotencyKey: p.text().nullable(),
  requestHash: p.text().nullable(),
  createdAt: p.datetime(),
}));

export type TaskRow = RowOf<typeof TaskRow>;

/** The change that starts a task's count of failures afresh. */
export const noFailures = { failuresInARow: 0, outsideFailures: 0, failingSince: null };

import type { Directory } from "#directory/directory";
import type { Database } from "#runtime/database/database";
import type { Emit } from "#runtime/events/outbox";

/** One transaction of the scheduler, with the facts that its decisions share. */
export interface Work {
  tx: Database;
  emit: Emit;
  directory: Directory;
  now: Date;
  /** When the database last had no room, where that is known. */
  diskLastFull?(): Date | undefined;
}

/** Whatever changes a task or its occurrences locks the task's row first, and keeps it to the end. */
export type Transact = <Result>(work: (work: Work) => Promise<Result>) => Promise<Result>;

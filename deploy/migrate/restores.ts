// In a cluster the database is restored with the cluster's own tools, behind Errand's back. So the
// migration job keeps a mark in the database, by which a restore is noticed, and no service starts on
// a restored database until the job has closed what the backup caught unfinished.
import type pg from "pg";
import type { Log } from "#runtime/log";
import { schemaName, serviceNames } from "#runtime/service-names";
import { waitFor } from "#runtime/wait-for";
import { withConnection, withLock } from "./connect.ts";

/** The restore id of an operator who has declared none. */
const noRestore = "none";

export interface Mark {
  /** The mark was loaded from a dump, and not written here by the job. */
  isCopy: boolean;
  /** The declared restores that this database has been closed for. */
  restoreIds: string[];
}

/**
 * A dump gives itself away. A snapshot of the disk, or a recovery to a point in time, looks from the
 * inside like a restart or a failover, so the operator declares it with a new id.
 */
export function isRestored(mark: Mark | undefined, restoreId: string): boolean {
  const isDeclared = restoreId !== noRestore && !mark?.restoreIds.includes(restoreId);
  return isDeclared || Boolean(mark?.isCopy);
}

/** The row holds its own table's id and the id of the transaction that wrote it. A dump keeps neither. */
async function readMark(db: pg.Client): Promise<Mark | undefined> {
  const table = await db.query(
    "select from pg_tables where (schemaname, tablename) = ('errand_install', 'mark')",
  );
  if (!table.rowCount) return undefined;
  const { rows } = await db.query<Mark>(`
    select not (table_id = tableoid and written_by = xmin) as "isCopy", restore_ids as "restoreIds"
    from errand_install.mark`);
  return rows[0];
}

/** Several statements in one query are one transaction, so nobody sees the table without its row. */
async function writeMark(db: pg.Client, restoreIds: string[]): Promise<void> {
  const services = serviceNames.map(schemaName).join(", ");
  await db.query(`
    create schema if not exists errand_install;
    create table if not exists errand_install.mark (
      table_id oid not null, written_by xid not null, restore_ids text[] not null);
    grant usage on schema errand_install to ${services};
    grant select on errand_install.mark to ${services};
    delete from errand_install.mark;
    insert into errand_install.mark values (
      'errand_install.mark'::regclass, pg_current_xact_id()::xid,
      array[${restoreIds.map((id) => db.escapeLiteral(id)).join(", ")}]::text[])`);
}

/** The migration job's part. The mark is written last, so a job that is cut short closes again. */
export function closeIfRestored(adminUrl: string, restoreId: string, log: Log): Promise<void> {
  // A second job must not close again once the first has let the services start.
  return withLock(adminUrl, "errand restores", async (admin) => {
    const mark = await readMark(admin);
    if (isRestored(mark, restoreId)) {
      // Most jobs have nothing to close, and are spared loading the ORM.
      const { closeUnfinished } = await import("./close-unfinished.ts");
      const closed = await closeUnfinished(adminUrl);
      log.info(closed, "closed what was unfinished in the restored database");
    }
    await writeMark(admin, [...new Set([...(mark?.restoreIds ?? []), restoreId])]);
  });
}

/** A service's part, before it starts. It needs only the service's own role. */
export async function awaitClosed(databaseUrl: string, restoreId: string, log: Log): Promise<void> {
  await waitFor(log, "the migration job", async () => {
    const mark = await withConnection(databaseUrl, readMark);
    if (mark && !isRestored(mark, restoreId)) return;
    throw new Error(
      "This database is new or has been restored, and the job has not yet closed its unfinished runs. If no job is running, `helm upgrade` starts one.",
    );
  });
}

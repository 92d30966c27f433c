import { type Database, openDatabase } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { createLog } from "#runtime/log";
import { type ServiceName, schemaName } from "#runtime/service-names";
import { restoreBrowser } from "../../services/browser/restore.ts";
import { restoreConsent } from "../../services/consent/restore.ts";
import { restoreGateway } from "../../services/gateway/restore.ts";
import { restoreMessenger } from "../../services/messenger/restore.ts";
import { restoreRunWorker } from "../../services/run-worker/restore.ts";
import { restoreScheduler } from "../../services/scheduler/restore.ts";
import { TaskRow } from "../../services/scheduler/tasks/task-row.ts";

/** Whatever was under way at the backup may have gone on after it, so none of it may go on again. */
export async function closeUnfinished(adminUrl: string) {
  // The ORM will not start without an entity.
  const db = await openDatabase(adminUrl, [TaskRow], createLog("restore", process.stderr));
  const inSchema = <Result>(service: ServiceName, work: (tx: Database) => Promise<Result>) =>
    db.transactional(async (tx) => {
      await sql(tx)`select set_config('search_path', ${schemaName(service)}, true)`;
      return work(tx);
    });
  try {
    await inSchema("gateway", restoreGateway);
    await inSchema("browser", restoreBrowser);
    const { runs, approvals } = await inSchema("consent", restoreConsent);
    const { unsent, ended } = await inSchema("run-worker", restoreRunWorker);
    const deliveries = await inSchema("messenger", (tx) => restoreMessenger(tx, unsent));
    const occurrences = await inSchema("scheduler", (tx) => restoreScheduler(tx, ended));
    return { runs: new Set([...runs, ...occurrences]).size, approvals, deliveries };
  } finally {
    await db.getConnection().close();
  }
}

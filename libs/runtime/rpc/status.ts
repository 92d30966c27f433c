import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { ConnectRouter } from "@connectrpc/connect";
import { StatusService } from "#proto/errand/status/v1/status_service";
import manifest from "../../../package.json" with { type: "json" };
import { readClock } from "../database/trusted-time.ts";
import type { Runtime } from "../service.ts";

/** For each kind of unfinished work, the SQL that follows `select count(*) from`. */
export type Backlog = Record<string, string>;

/** Serves the one call that the operator's identity may make. */
export function routeStatus(router: ConnectRouter, runtime: Runtime, backlog: Backlog): void {
  async function count(rows: string): Promise<number> {
    const [row] = await runtime.db.execute(`select count(*) from ${rows}`);
    return Number(row?.count);
  }
  router.service(StatusService, {
    async getStatus() {
      const counts: Record<string, number> = {};
      for (const [kind, rows] of Object.entries(backlog)) counts[kind] = await count(rows);
      const { readAt, trustedAt } = await readClock(runtime.db);
      return {
        service: runtime.name,
        version: manifest.version,
        uptime: durationFromMs(Math.round(process.uptime()) * 1000),
        schemaVersion: await count("migration"),
        directory: runtime.directory().status(),
        backlog: counts,
        clockLeap: durationFromMs(readAt.getTime() - trustedAt.getTime()),
        failingWork: runtime.failingLoops(),
        queues: await Promise.all(runtime.queues.map((describe) => describe())),
      };
    },
  });
}

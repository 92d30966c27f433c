import type { ServiceImpl } from "@connectrpc/connect";
import type { LeaseService } from "#proto/errand/browser/v1/lease_service";
import type { BrowserService } from "../browser-service.ts";
import { replicaOfRun } from "../leases/lease-table.ts";
import { toSite } from "../sites/site-row.ts";
import { checkRun, checkStartingRun } from "./run-lease.ts";
import { listSiteNames } from "./site-names.ts";

export function createLeaseRpc(service: BrowserService): ServiceImpl<typeof LeaseService> {
  const { leases } = service;
  return {
    async checkProfile(request, { signal }) {
      const { site, trouble } = await checkStartingRun(service, request, signal);
      return { site: toSite(site), trouble };
    },

    async acquireLease(request, { signal }) {
      const { site, seed } = await checkRun(service, request);
      const holder =
        request.preferHolder && (await replicaOfRun(service.db, request.runId, site.id));
      if (holder && holder !== leases.replica) return { replica: holder };
      const run = { runId: request.runId, attempt: request.attempt, isScheduled: !!seed.task };
      const lease = await leases.acquire(site, run, signal);
      // Nobody is left to hear of it.
      if (signal.aborted) await leases.release(lease.id);
      return { leaseId: lease.id, replica: leases.replica };
    },

    listSiteNames: async ({ runId }) => ({ sites: await listSiteNames(service, runId) }),

    async releaseLease({ leaseId, keepPage }) {
      if (leases.runOf(leaseId)) await leases.release(leaseId, { keepPage });
      return {};
    },
  };
}

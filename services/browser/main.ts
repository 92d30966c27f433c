import { ActingService } from "#proto/errand/browser/v1/acting_service";
import { FileService } from "#proto/errand/browser/v1/file_service";
import { LeaseService } from "#proto/errand/browser/v1/lease_service";
import { ReaderService } from "#proto/errand/browser/v1/reader_service";
import { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import { SignInService } from "#proto/errand/site/v1/sign_in_service";
import { SiteService } from "#proto/errand/site/v1/site_service";
import { watchClock } from "#runtime/clock/watch-clock";
import { startRetention } from "#runtime/database/retention";
import { createGuard } from "#runtime/egress/guard";
import { systemNetwork } from "#runtime/egress/network";
import { connectEvents } from "#runtime/events/events";
import { outboxBacklog } from "#runtime/events/outbox";
import { runService } from "#runtime/service";
import type { BrowserService } from "./browser-service.ts";
import { Chromium } from "./chromium/chromium.ts";
import { createEgress } from "./egress/egress.ts";
import { clockRepairs } from "./leases/clock-repairs.ts";
import { LeaseRow, LeaseWaitRow } from "./leases/lease-rows.ts";
import { Leases } from "./leases/leases.ts";
import { createSignInRpc } from "./live-view/sign-in-rpc.ts";
import { KeptRefRow, keptRefRetention } from "./managing/kept-refs.ts";
import { createSiteRpc } from "./managing/site-rpc.ts";
import { migrations } from "./migrations.ts";
import { createActingRpc } from "./runs/acting-rpc.ts";
import { createFileRpc } from "./runs/file-rpc.ts";
import { createLeaseRpc } from "./runs/lease-rpc.ts";
import { createReaderRpc } from "./runs/reader-rpc.ts";
import { browserSettings } from "./settings.ts";
import { SiteRow } from "./sites/site-row.ts";
import { openVault } from "./vault/vault.ts";

await runService({
  name: "browser",
  settings: browserSettings,
  migrations,
  entities: [SiteRow, LeaseRow, LeaseWaitRow, KeptRefRow],
  backlog: {
    leases: "lease where expires_at > now()",
    lease_waits: "lease_wait where present_until > now()",
    ...outboxBacklog,
  },
  async start(runtime, settings) {
    const { commit } = await connectEvents(runtime, settings.ERRAND_NATS_URL);
    const vault = openVault(runtime, settings.ERRAND_VAULT_KEY_FILE);
    const chromium = new Chromium(runtime, settings);
    const guard = createGuard(runtime.log, systemNetwork(settings.ERRAND_HOSTS));
    const egress = createEgress(guard, settings.ERRAND_PRIVATE_ORIGINS);
    const consent = runtime.client(AuthorityService, "consent", settings.ERRAND_CONSENT_ADDRESS);
    const service: BrowserService = {
      ...runtime,
      settings,
      commit,
      vault,
      consent,
      leases: await Leases.start(runtime, { chromium, egress, vault, consent }, settings),
    };
    watchClock(runtime, clockRepairs);
    startRetention(runtime, [keptRefRetention]);

    return (router) =>
      router
        .service(SiteService, createSiteRpc(service))
        .service(SignInService, createSignInRpc(service))
        .service(ReaderService, createReaderRpc(service))
        .service(ActingService, createActingRpc(service))
        .service(FileService, createFileRpc(service))
        .service(LeaseService, createLeaseRpc(service));
  },
});

import { tmpdir } from "node:os";
import { refusal } from "#api/refusal";
import { isShort, measureRoom } from "#runtime/disk-room";
import type { Runtime } from "#runtime/service";
import type { BrowserSettings } from "../settings.ts";
import type { BlankPage } from "./blank-page.ts";
import { type Launched, launch } from "./launch.ts";
import { lacksSandbox, sandboxAdvice } from "./sandbox.ts";
import { TenantBrowser } from "./tenant-browser.ts";

const startTries = 3;

/** One Chromium process for each tenant, started when first needed. Idle ones make way for it. */
export class Chromium {
  private readonly running = new Map<string, Promise<TenantBrowser>>();
  /** Those of `running` that have started, oldest first. */
  private readonly started = new Map<string, TenantBrowser>();
  private cleanedUp: Promise<unknown> = Promise.resolve();
  private sandboxed = true;

  constructor(
    private readonly runtime: Runtime,
    readonly settings: BrowserSettings,
  ) {
    runtime.onStop(async () => {
      await Promise.allSettled([...this.running.values()].map(async (one) => (await one).stop()));
      await this.cleanedUp;
    });
  }

  async takePage(tenant: string): Promise<BlankPage> {
    const starting = this.running.get(tenant) ?? this.start(tenant);
    this.running.set(tenant, starting);
    const browser = await starting;
    // It may have made way for another in this very moment.
    return this.started.get(tenant) === browser ? browser.takePage() : this.takePage(tenant);
  }

  /** Stops an idle Chromium when another tenant needs one, so that their number stays bounded. */
  private makeWay(): void {
    for (const browser of this.started.values()) {
      if (this.running.size < this.settings.ERRAND_MAX_LEASES) return;
      if (browser.isIdle) browser.stop();
    }
  }

  private async start(tenant: string): Promise<TenantBrowser> {
    this.makeWay();
    const launched = await this.launch().catch((error: unknown) => {
      this.running.delete(tenant);
      throw error;
    });
    this.runtime.log.info({ tenant, sandboxed: this.sandboxed }, "Chromium started");
    const browser = new TenantBrowser(
      launched,
      this.settings.ERRAND_CHROMIUM_IDLE_SECONDS * 1000,
      (gone) => {
        this.running.delete(tenant);
        this.started.delete(tenant);
        this.cleanedUp = this.cleanedUp.then(() => gone);
        this.runtime.log.info({ tenant }, "Chromium stopped");
      },
      () => this.running.size > Math.max(1, this.settings.ERRAND_MAX_LEASES / 2),
    );
    this.started.set(tenant, browser);
    return browser;
  }

  private async launch(): Promise<Launched> {
    for (let tries = 0; tries < startTries; tries++) {
      try {
        return await launch(this.settings, this.sandboxed);
      } catch (err) {
        this.runtime.log.error({ err }, "Chromium did not start");
        if (lacksSandbox(err)) this.goWithoutSandbox();
      }
    }
    const disk = measureRoom(tmpdir());
    const cause =
      disk && isShort(disk.room)
        ? `The temporary folder ${disk.words}.`
        : "The browser service's log has the cause.";
    throw refusal(
      "BROWSER_START_FAILED",
      `Chromium did not start in ${startTries} tries. ${cause}`,
    );
  }

  private goWithoutSandbox(): void {
    if (this.settings.ERRAND_SANDBOX === "required") {
      throw refusal(
        "BROWSER_START_FAILED",
        `Chromium has no sandbox here, so Errand will not browse. ${sandboxAdvice}`,
      );
    }
    this.sandboxed = false;
    this.runtime.log.warn("Chromium runs without its sandbox, which needs user namespaces");
  }
}

import { refusal } from "#api/refusal";
import { type BlankPage, openBlankPage } from "./blank-page.ts";
import type { Launched } from "./launch.ts";

const openTimeoutMs = 30_000;
/** A page that is asked for this soon after another came back is taken for one of a series. */
const seriesGapMs = 250;

/** One tenant's Chromium. It stops once it has had no page out for `idleMs`. */
export class TenantBrowser {
  private pagesOut = 0;
  private idle: NodeJS.Timeout | undefined;
  /** Opened ahead, since that is most of the wait for a lease. It has never loaded anything. */
  private spare: Promise<BlankPage | undefined> | undefined;
  private stopped = false;
  private cameBackAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly launched: Launched,
    private readonly idleMs: number,
    private readonly onStop: (gone: Promise<unknown>) => void,
    /** Where tenants take turns at the Chromiums, this one may be stopped before a spare page is used. */
    private readonly isCrowded: () => boolean,
  ) {
    launched.browser.on("disconnected", () => this.stop());
  }

  get isIdle(): boolean {
    return this.pagesOut === 0;
  }

  async takePage(): Promise<BlankPage> {
    clearTimeout(this.idle);
    this.pagesOut++;
    const isInSeries = performance.now() - this.cameBackAt < seriesGapMs;
    const { spare } = this;
    this.spare = undefined;
    try {
      const ready = await spare;
      const blank = ready ?? (await this.open());
      if (isInSeries) this.openSpare();
      const close = () => {
        this.cameBackAt = performance.now();
        return blank.close().then(() => this.pageCameBack());
      };
      return { ...blank, close };
    } catch {
      this.pageCameBack();
      throw refusal("PAGE_CRASHED", "Chromium stopped while it opened a page. Try again.");
    }
  }

  stop(): void {
    if (this.stopped) return;
    this.stopped = true;
    clearTimeout(this.idle);
    void this.spare?.then((spare) => spare?.close());
    this.onStop(this.launched.close());
  }

  /** A Chromium that cannot open a page is of no use to any lease. */
  private open(): Promise<BlankPage> {
    const timer = setTimeout(() => this.stop(), openTimeoutMs);
    return openBlankPage(this.launched).finally(() => clearTimeout(timer));
  }

  private openSpare(): void {
    if (!this.stopped && !this.isCrowded()) this.spare ??= this.open().catch(() => undefined);
  }

  private pageCameBack(): void {
    this.pagesOut--;
    if (this.stopped) return;
    this.openSpare();
    if (this.pagesOut === 0) this.idle = setTimeout(() => this.stop(), this.idleMs);
  }
}

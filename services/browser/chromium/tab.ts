import { ConnectError } from "@connectrpc/connect";
import type { Page, Request } from "playwright";
import { assertDefined } from "#api/assert-defined";
import { refusal } from "#api/refusal";
import { caughtOn, DocumentCatcher } from "../documents/document-catcher.ts";
import type { HeldResponse, Release } from "../documents/held-response.ts";
import type { Egress } from "../egress/egress.ts";
import type { BrowserSettings } from "../settings.ts";
import type { SiteRow } from "../sites/site-row.ts";
import type { BrowserState, HttpCredentials } from "../vault/vault.ts";
import type { BlankPage } from "./blank-page.ts";
import type { Chromium } from "./chromium.ts";
import { explainLoadError, explainStatus } from "./load-failure.ts";
import { notePopUp } from "./pop-ups.ts";
import { type Reach, whyOutOfReach } from "./reach.ts";
import { restoreState } from "./seed-storage.ts";

const loadTimeoutMs = 30_000;
const stateTimeoutMs = 20_000;

export interface TabOptions {
  state?: BrowserState;
  reach: Reach;
}

/** A load that was admitted as a read, and what it may not lead on to. */
interface GuardedRead {
  url: string;
  whyNot(onward: string): ConnectError | undefined;
}

/** One page, kept within its reach, whose every failure has a reason. */
export class Tab {
  readonly page: Page;
  /** Holds until another address is loaded, or whoever is about to act on the page clears it. */
  guardedRead: GuardedRead | undefined;
  private closedBy: ConnectError | undefined;
  /** What went wrong with the latest top-level navigation, until a caller has been told. */
  private trouble: unknown;
  /** Why the proxy last failed to connect, by origin. Chromium itself says only that the proxy failed. */
  private readonly dialFailures = new Map<string, unknown>();
  /** Chromium shows its error page some time after a failure, and that would cut the next load short. */
  private errorPage: Promise<unknown> | undefined;
  /** Each ends one call that is under way. */
  private readonly interrupts = new Set<(why: unknown) => void>();
  /** Stored site storage that the page has not been given yet. */
  private unseeded = new Set<BrowserState["origins"][number]>();
  private credentials: HttpCredentials[] = [];
  /** An owner sees a file as their own browser would show it. */
  private readonly catcher: DocumentCatcher | undefined;

  private constructor(
    private readonly blank: BlankPage,
    private readonly site: SiteRow,
    private readonly reach: Reach,
    readonly settings: BrowserSettings,
  ) {
    this.page = blank.page;
    this.catcher = reach === "owner" ? undefined : new DocumentCatcher(this.page);
  }

  static async open(
    chromium: Chromium,
    egress: Egress,
    site: SiteRow,
    { state, reach }: TabOptions,
  ): Promise<Tab> {
    const tab = new Tab(await chromium.takePage(site.tenant), site, reach, chromium.settings);
    tab.watch();
    if (state) await tab.restore(state);
    tab.confine(egress);
    return tab;
  }

  get isOpen(): boolean {
    return !this.closedBy;
  }

  /** For a caller that saw nothing on the page, which may be because it has gone. */
  checkOpen(): void {
    if (this.closedBy) throw this.closedBy;
  }

  /**
   * Runs `work` under a deadline. If the page hangs, crashes or closes, this refuses and the tab is
   * closed. It also refuses, once, if the page has led to an error page or tried to leave its reach.
   */
  async within<Result>(ms: number, work: () => Promise<Result>): Promise<Result> {
    const result = await this.race(ms, work).catch((error: unknown) => {
      throw this.closedBy ?? this.takeTrouble() ?? error;
    });
    if (this.trouble) throw this.takeTrouble();
    return result;
  }

  /**
   * Loads a URL, or a path under the entry page. Never waits for the network to fall quiet.
   * `responseOnly` waits only for the response, since a dialog holds a page up until the owner answers it.
   */
  async goto(address: string, { responseOnly = false } = {}): Promise<void> {
    const url = URL.parse(address, this.site.url);
    if (!url) throw refusal("INVALID_REQUEST", "That is neither a web address nor a path.");
    const outOfReach = whyOutOfReach(url, this.site, this.reach);
    if (outOfReach) throw outOfReach;
    if (url.href !== this.guardedRead?.url) this.guardedRead = undefined;
    await this.errorPage;
    this.trouble = undefined;
    const options = {
      waitUntil: responseOnly ? "commit" : "domcontentloaded",
      timeout: 0,
    } as const;
    const load = async () => {
      // An address that differs from the open one only after its # loads nothing by itself.
      if ((await this.page.goto(url.href, options)) || !url.hash) return;
      // A reload would send a form again, if the open page is the answer to one.
      await this.page.goto("about:blank");
      await this.page.goto(url.href, options);
    };
    const caught = await this.within(loadTimeoutMs, async () => {
      await (this.catcher?.during(load) ?? load()).catch((error) => {
        throw this.explain(url, String(error));
      });
      return caughtOn(this.page);
    });
    if (caught && "refusal" in caught) throw caught.refusal;
  }

  /** While `work` runs, `divert` decides what becomes of each answer to a top-level request. */
  async diverting<Result>(
    divert: (response: HeldResponse) => Release,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const catcher = assertDefined(this.catcher);
    await this.errorPage;
    this.trouble = undefined;
    return catcher.diverting(divert, work);
  }

  /** While `work` runs, a PDF that the page itself goes to is downloaded, and not shown. */
  downloadingPdfs<Result>(work: () => Promise<Result>): Promise<Result> {
    return assertDefined(this.catcher).downloadingPdfs(work);
  }

  /** Each is sent only to its own origin, and only when that asks. One outside the site is dropped. */
  async addCredentials(added: HttpCredentials[]): Promise<void> {
    const byOrigin = new Map([...this.credentials, ...added].map((one) => [one.origin, one]));
    this.credentials = [...byOrigin.values()].filter(({ origin }) =>
      this.site.origins.includes(origin),
    );
    if (this.credentials.length > 0) await this.page.context().setHTTPCredentials(this.credentials);
  }

  async state(): Promise<BrowserState> {
    const { cookies, origins } = await this.race(stateTimeoutMs, () =>
      this.page.context().storageState({ indexedDB: true }),
    );
    const kept = [...this.unseeded].filter(
      (one) => !origins.some(({ origin }) => origin === one.origin),
    );
    return { cookies, origins: [...origins, ...kept], credentials: this.credentials };
  }

  /** The page loses its network at once. Calls under way, and later ones, refuse with `why`. */
  async close(why = refusal("LEASE_LOST", "The lease has ended.")): Promise<void> {
    if (this.closedBy) return;
    this.closedBy = why;
    this.interrupt(why);
    void this.blank.close();
  }

  private race<Result>(ms: number, work: () => Promise<Result>): Promise<Result> {
    if (this.closedBy) return Promise.reject(this.closedBy);
    const message = `The page did not answer within ${ms / 1000} seconds. Try again later.`;
    const timer = setTimeout(() => this.close(refusal("PAGE_TIMEOUT", message)), ms);
    let interrupt: (why: unknown) => void;
    return new Promise<Result>((resolve, reject) => {
      interrupt = reject;
      this.interrupts.add(interrupt);
      work().then(resolve, reject);
    }).finally(() => {
      clearTimeout(timer);
      this.interrupts.delete(interrupt);
    });
  }

  private interrupt(why: unknown): void {
    for (const interrupt of this.interrupts) interrupt(why);
  }

  private explain({ origin }: URL, errorText: string): unknown {
    return this.dialFailures.get(origin) ?? explainLoadError(origin, errorText);
  }

  private takeTrouble(): unknown {
    const { trouble } = this;
    this.trouble = undefined;
    return trouble;
  }

  private async restore(state: BrowserState): Promise<void> {
    try {
      // An owner may reach the site in a pop-up first.
      const home = this.reach === "owner" ? undefined : new URL(this.site.url).origin;
      this.unseeded = await this.race(stateTimeoutMs, () => restoreState(this.page, state, home));
      await this.race(stateTimeoutMs, () => this.addCredentials(state.credentials ?? []));
    } catch (error) {
      await this.close();
      // Playwright's own message may quote the state.
      throw error instanceof ConnectError
        ? error
        : refusal(
            "RESTORE_FAILED",
            `Chromium did not take the sign-in of ${this.site.name}. Nothing stored has changed. Sign in again if this lasts.`,
          );
    }
  }

  private confine(egress: Egress): void {
    this.blank.confine({
      dial: (route) => {
        this.dialFailures.delete(route.target.origin);
        return egress(route, this.site.origins).catch((error: unknown) => {
          this.dialFailures.set(route.target.origin, error);
          throw error;
        });
      },
      receive: this.catcher?.receive.bind(this.catcher),
      judge: ({ url, method }, isPopUp) => {
        if (isPopUp && this.reach !== "owner") {
          notePopUp(this.page, { url, method });
          return "close";
        }
        const refused =
          whyOutOfReach(new URL(url), this.site, this.reach) ?? this.guardedRead?.whyNot(url);
        if (!refused) return "load";
        // A page that starts to leave stops loading, so there is nothing more to wait for.
        if (this.reach !== "owner") {
          this.trouble = refused;
          this.interrupt(refused);
        }
        return "stay";
      },
    });
  }

  private watch(): void {
    const { page } = this;
    const lose = () =>
      this.close(refusal("PAGE_CRASHED", "The page crashed, ran out of memory or closed itself."));
    page.on("crash", lose).on("close", lose);
    if (page.isClosed()) void lose();
    // An owner sees an error page for themselves, and may have a check to pass on it.
    if (this.reach === "owner") return;
    page.context().on("page", (popUp) => {
      notePopUp(page, { url: popUp.url(), method: "GET" });
      popUp.close().catch(() => {});
    });
    const isTopLevel = (request: Request) =>
      request.isNavigationRequest() && request.frame() === page.mainFrame();
    page.on("response", (response) => {
      if (!isTopLevel(response.request())) return;
      this.trouble = explainStatus(new URL(response.url()).origin, response.status());
    });
    page.on("requestfailed", (request) => {
      const text = request.failure()?.errorText ?? "";
      if (!isTopLevel(request) || text.includes("ERR_ABORTED")) return;
      this.trouble ??= this.explain(new URL(request.url()), text);
      this.errorPage = page.waitForEvent("domcontentloaded", { timeout: 5000 }).catch(() => {});
    });
  }
}

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { failureOf, hasReason, refusal, refusalOf, tolerate } from "#api/refusal";
import type { Failure } from "#proto/errand/common/v1/failure";
import {
  type AnswerDialogRequest,
  type InputEvent,
  SignInPhase,
  SignInSchema,
} from "#proto/errand/site/v1/sign_in_service";
import type { BrowserService } from "../browser-service.ts";
import type { Tab } from "../chromium/tab.ts";
import type { Lease } from "../leases/lease.ts";
import { acceptSignIn } from "../sign-in/accept-sign-in.ts";
import { findSite } from "../sites/find-site.ts";
import { type SiteRow, toSite } from "../sites/site-row.ts";
import { Dialogs } from "./dialogs.ts";
import { expiryOf } from "./expiry.ts";
import { Feed } from "./feed.ts";
import { asksForCode, landingOf } from "./landing.ts";
import { Screen } from "./screen.ts";

const tickMs = 250;
/** How long the owner must have paused before Errand looks for a finished sign-in. */
const pauseMs = 1000;

interface Live {
  lease: Lease;
  tab: Tab;
  screen: Screen;
  dialogs: Dialogs;
}

/** One live sign-in, from its start until its lease is given up. */
export class LiveView {
  readonly id = randomUUID();
  readonly feed: Feed;
  /** Resolves once the lease is free and the watchers have been told how it ended. */
  readonly over: Promise<void>;
  private readonly startedAt = performance.now();
  private readonly ending = new AbortController();
  private touchedAt: number | undefined;
  private closedAt: number | undefined;
  private hasTyped = false;
  private lastLanding: string | undefined;
  private lease: Lease | undefined;
  private live: Live | undefined;
  private outcome: Failure | "signed-in" | undefined;
  /** Checks take turns, because each replaces the lease's tab. */
  private checks: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly service: BrowserService,
    readonly site: SiteRow,
  ) {
    this.feed = new Feed(
      create(SignInSchema, { id: this.id, site: toSite(site), phase: SignInPhase.UNOPENED }),
    );
    this.over = this.run();
  }

  async play(events: InputEvent[]): Promise<void> {
    this.touchedAt = performance.now();
    this.hasTyped ||= events.some(({ kind }) => kind.case === "type" || kind.case === "insert");
    // A page with a dialog open takes no input, but it may still be given its size.
    const isHeld = this.feed.signIn.dialog !== undefined;
    await this.live?.screen.play(events.filter(({ kind }) => !isHeld || kind.case === "resize"));
  }

  noteClosing(): void {
    this.closedAt = performance.now();
  }

  async answer(answer: AnswerDialogRequest): Promise<void> {
    this.touchedAt = performance.now();
    this.hasTyped ||= answer.text !== "";
    await this.live?.dialogs.answer(answer);
  }

  async confirm(): Promise<void> {
    await this.inTurn(() => this.check({ ownerConfirmed: true }));
    await this.over;
    if (this.outcome && this.outcome !== "signed-in") throw refusalOf(this.outcome);
  }

  end(why: Failure): Promise<void> {
    this.outcome ??= why;
    this.ending.abort();
    return this.over;
  }

  private async run(): Promise<void> {
    const { service, feed, site } = this;
    while (!this.outcome) {
      await this.tick().catch((error: unknown) => void this.end(this.explain(error)));
      await sleep(tickMs);
    }
    await this.checks;
    try {
      if (this.lease) await service.leases.release(this.lease.id);
      if (this.outcome !== "signed-in") throw refusalOf(this.outcome);
      const signedIn = toSite(await findSite(service.db, site, site.id));
      feed.update({ phase: SignInPhase.SIGNED_IN, site: signedIn, failure: undefined });
    } catch (error) {
      feed.update({ phase: SignInPhase.FAILED, failure: this.explain(error) });
    }
    this.live = undefined;
  }

  private async tick(): Promise<void> {
    const { startedAt, touchedAt, closedAt, live } = this;
    const { viewedAt } = this.feed;
    const expiry = expiryOf({ startedAt, viewedAt, touchedAt, closedAt }, performance.now());
    if (expiry) throw refusalOf(expiry);
    if (live) await this.inTurn(() => this.attend(live));
    else if (viewedAt) await this.open();
  }

  /** Starts from an empty state, so that a broken one cannot get in the way of its own repair. */
  private async open(): Promise<void> {
    const { service, feed, site } = this;
    feed.update({ phase: SignInPhase.OPENING });
    const lease = await service.leases
      .acquire(site, undefined, this.ending.signal)
      .catch(tolerate("PROFILE_BUSY"));
    if (!lease) return;
    this.lease = lease;
    const tab = await lease.openForOwner(undefined);
    const dialogs = new Dialogs(tab, lease.site, feed);
    this.live = { lease, tab, dialogs, screen: await Screen.open(tab.page, feed) };
    this.touchedAt = performance.now();
    feed.update({ phase: SignInPhase.LIVE });
    // The view stays: an error page may be a challenge that the owner can answer.
    tab.goto(site.url, { responseOnly: true }).catch((error: unknown) => {
      if (!feed.signIn.dialog) feed.update({ failure: failureOf(error) });
    });
  }

  /** Notices a lost lease or page, and a sign-in that seems to have finished. */
  private async attend({ lease, tab, screen }: Live): Promise<void> {
    if (this.outcome) return;
    await this.service.leases.find(lease.id);
    if (!tab.isOpen) throw refusal("PAGE_CRASHED", "The page closed. Start the sign-in again.");
    if (this.feed.signIn.dialog) return;
    await screen.catchUp();
    await screen.reportFocus();
    const paused = performance.now() - (this.touchedAt ?? -Infinity) >= pauseMs;
    if (!this.hasTyped || !paused || this.feed.signIn.popup) return;
    const landing = await screen.ask((page) => landingOf(page, lease.site));
    if (!landing || landing === this.lastLanding) return;
    this.lastLanding = landing;
    await this.check({ ownerConfirmed: false }).catch((error: unknown) => {
      // The owner may be only part of the way through, which is nothing to tell them about.
      if (!hasReason(error, "SIGN_IN_NEEDED")) this.feed.update({ failure: this.explain(error) });
    });
  }

  /** Tries a copy of the page's state in another tab, and stores it if it is signed in. */
  private async check(options: { ownerConfirmed: boolean }): Promise<void> {
    if (this.outcome) return;
    if (!this.live) throw refusal("SIGN_IN_NEEDED", "Open the live view and sign in there first.");
    const { lease, tab, screen } = this.live;
    if (this.feed.signIn.dialog || (await screen.ask(asksForCode)))
      throw refusal(
        "SIGN_IN_NEEDED",
        "The page is still waiting for your answer. Finish there first.",
      );
    this.feed.update({ phase: SignInPhase.CHECKING, failure: undefined });
    try {
      const state = await tab.within(30_000, () => tab.state());
      await acceptSignIn(this.service, lease, state, { ...options, signal: this.ending.signal });
      this.outcome = "signed-in";
    } catch (error) {
      this.feed.update({ phase: SignInPhase.LIVE });
      throw error;
    }
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.checks.then(work);
    this.checks = done.catch(() => {});
    return done;
  }

  private explain(err: unknown): Failure {
    const failure = failureOf(err);
    if (failure.reason === "INTERNAL") this.service.log.error({ err }, "a live sign-in failed");
    return failure;
  }
}

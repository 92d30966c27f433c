// Watches what a move does to its page.

import { setTimeout as sleep } from "node:timers/promises";
import type { Request, Response } from "playwright";
import { isOnSite } from "../chromium/reach.ts";
import type { Glance } from "../in-page/acting/glance.ts";
import { World } from "../reader/isolated-world.ts";
import { watchTraffic } from "../reader/traffic.ts";
import type { At } from "./find-control.ts";
import { withFrames } from "./watch.ts";

/** A page and its own frames at one moment. */
export interface Sight extends Glance {
  url: string;
}

/** A request to the site that may change something there. */
export interface Write {
  method: string;
  /** Absent while it has no answer, and 0 if it failed. */
  status?: number;
  loadsPage: boolean;
  /** The page itself gave the request up, as it does when it goes to another. */
  isWithdrawn?: boolean;
}

/** A page needs a moment to start the requests that an input causes, and to show their answers. */
const reactionMs = 100;
const maxAnswersAwaited = 4;
const lateWriteMs = 4000;
const loadMs = 20_000;
const uploadMs = 120_000;

const ignored = new WeakSet<Request>();

/** For a request that is kept from the site, and so is no write. */
export function ignoreRequest(request: Request): void {
  ignored.add(request);
}

/** Undefined if the page cannot be seen. Its tab is left to say why, at the next read. */
export async function sightOf({ lease, tab }: At, controlId: number): Promise<Sight | undefined> {
  const look = async () => {
    await tab.page.waitForLoadState("domcontentloaded");
    const worlds = await withFrames(await World.of(tab.page), lease.site.origins);
    const glances = await Promise.all(worlds.map((world) => world.call("glance", controlId)));
    const [top] = glances;
    return (
      top && {
        ...top,
        url: tab.page.url(),
        lines: glances.flatMap(({ lines }) => lines),
        messages: glances.flatMap(({ messages }) => messages),
        objections: glances.flatMap(({ objections }) => objections),
        look: glances.map(({ look }) => look).join(""),
      }
    );
  };
  // The first look may fall between two documents.
  const seen = look()
    .catch(() => sleep(reactionMs).then(look))
    .catch(() => undefined);
  return Promise.race([seen, sleep(loadMs, undefined, { ref: false })]);
}

async function waitWhile(condition: () => boolean, mostMs: number): Promise<void> {
  const deadline = performance.now() + mostMs;
  while (condition() && performance.now() < deadline) await sleep(reactionMs);
}

/** Follows the requests that a page makes from now until `stop`. */
export function watchRequests({ lease, tab: { page } }: At) {
  const traffic = watchTraffic(page);
  const writes = new Map<Request, Write>();
  /** The unanswered requests that came before any answer. A later one may be a long poll that starts anew. */
  const first = new Set<Request>();
  let hasAnswer = false;
  const asked = (request: Request) => {
    const isOwn = isOnSite(lease.site, request.url());
    if (!isOwn || !/^(fetch|xhr|document)$/.test(request.resourceType())) return;
    if (!hasAnswer || request.isNavigationRequest()) first.add(request);
    if (request.method() !== "GET")
      writes.set(request, { method: request.method(), loadsPage: request.isNavigationRequest() });
  };
  const end = (request: Request, status: number) => {
    const write = writes.get(request);
    if (write) write.status ??= status;
  };
  const answered = (response: Response) => {
    const request = response.request();
    end(request, response.status());
    hasAnswer ||= first.has(request);
    // A page makes a download of a file only once it has all of it.
    const isFile = /^application\/(?!.*json)/.test(response.headers()["content-type"] ?? "");
    if (isFile && !request.isNavigationRequest())
      void response.finished().then(
        () => first.delete(request),
        () => {},
      );
    else first.delete(request);
  };
  const failed = (request: Request) => {
    const write = writes.get(request);
    if (write) write.isWithdrawn = request.failure()?.errorText.includes("ERR_ABORTED");
    end(request, 0);
    first.delete(request);
  };
  page.on("request", asked).on("response", answered).on("requestfailed", failed);
  const awaitsPage = () =>
    [...writes.values()].some((one) => one.loadsPage && one.status === undefined);
  return {
    writes: () => [...writes].flatMap(([request, write]) => (ignored.has(request) ? [] : write)),
    /** Waits for the answers that the page has asked for. */
    async settle(): Promise<void> {
      for (let awaited = 0; awaited < maxAnswersAwaited; awaited++) {
        await sleep(reactionMs);
        if (!(await traffic.awaitAnswer(awaitsPage() ? loadMs : undefined))) return;
      }
    },
    /** A site may take its time to save something, or to make a file. */
    async awaitFirstAnswers(): Promise<void> {
      await sleep(reactionMs);
      if (first.size === 0) return;
      await waitWhile(() => first.size > 0, loadMs - reactionMs);
      await this.settle();
    },
    /** A page may hold its form back for a check of its own, and send it a moment later. */
    async awaitLateWrite(): Promise<void> {
      await waitWhile(() => writes.size === 0, lateWriteMs);
      await this.awaitFirstAnswers();
    },
    /** A page may send a file as soon as it is chosen, and a form sent meanwhile would go without it. */
    async awaitWrites(): Promise<void> {
      const isUnderWay = () => [...writes.values()].some(({ status }) => status === undefined);
      await waitWhile(isUnderWay, uploadMs);
      await this.settle();
    },
    stop(): void {
      traffic.stop();
      page.off("request", asked).off("response", answered).off("requestfailed", failed);
    },
  };
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Page, Request, Response } from "playwright";

/** A request that is unanswered for longer is taken for a long poll. */
const slowestAnswerMs = 4000;
/** A feed asks for more this soon after it was scrolled to its end. */
const reactionMs = 1500;
const pagingParameter = /[?&](page|offset|start|from|cursor|after|before|max_?id)=|\/page\/\d/i;

/** Watches a page's requests during one read. Streams and pictures are never waited for. */
export function watchTraffic(page: Page) {
  /** Each with the time at which it was sent. */
  const unanswered = new Map<Request, number>();
  const refused = new Map<Request, number>();
  const answeredPaths = new Set<string>();
  const pathOf = (request: Request) => request.url().replace(/\?.*/, "").replace(/\d+/g, "");

  function asked(request: Request) {
    if (/^(fetch|xhr|script|document)$/.test(request.resourceType()))
      unanswered.set(request, performance.now());
  }
  function answered(response: Response) {
    const request = response.request();
    if (response.status() >= 400 && response.status() !== 404) return failed(request);
    answeredPaths.add(pathOf(request));
    // A feed that tries again may succeed.
    for (const earlier of refused.keys())
      if (earlier.url() === request.url()) refused.delete(earlier);
    unanswered.delete(request);
  }
  function failed(request: Request) {
    const askedAt = unanswered.get(request);
    const isWithdrawn = request.failure()?.errorText.includes("ERR_ABORTED");
    if (askedAt && !isWithdrawn) refused.set(request, askedAt);
    unanswered.delete(request);
  }

  /** Waits for the content that the page has just asked for. False if there is none, or none came. */
  async function awaitAnswer(patienceMs = slowestAnswerMs): Promise<boolean> {
    const awaited = [...unanswered];
    while (awaited.some(([, at]) => performance.now() - at < patienceMs)) {
      await sleep(20);
      if (awaited.some(([request]) => !unanswered.has(request))) return true;
    }
    return false;
  }

  /**
   * Whether a feed has asked for more and not got it. Its request follows its last items closely,
   * and names a page or goes where the items came from. A long poll or a beacon seldom does both.
   */
  function owesItems(lastItemsAt: number, hasGrown: boolean): boolean {
    return [...unanswered, ...refused].some(([request, askedAt]) => {
      const followsItems = askedAt > lastItemsAt - 100 && askedAt < lastItemsAt + reactionMs;
      const isOwn = URL.parse(request.url())?.origin === URL.parse(page.url())?.origin;
      const asksForMore =
        (isOwn && pagingParameter.test(request.url())) ||
        (hasGrown && answeredPaths.has(pathOf(request)));
      return followsItems && asksForMore;
    });
  }

  function stop() {
    page.off("request", asked).off("response", answered).off("requestfailed", failed);
  }

  page.on("request", asked).on("response", answered).on("requestfailed", failed);
  return { awaitAnswer, owesItems, stop };
}

export type Traffic = ReturnType<typeof watchTraffic>;

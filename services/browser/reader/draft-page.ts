import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright";
import { assertDefined } from "#api/assert-defined";
import { refusal } from "#api/refusal";
import type { Draft } from "../in-page/draft.ts";
import type { ReadOptions } from "../in-page/reading/reading.ts";
import { World } from "./isolated-world.ts";
import type { Traffic } from "./traffic.ts";

/** One document's draft, with those of its frames by target. */
export interface Drafted {
  world: World;
  draft: Draft;
  frames: Map<number, Drafted | undefined>;
}

/** What the documents of one read have in common. */
export interface Read {
  traffic: Traffic;
  /** After this time, a slow list is given as far as it came. */
  deadline: number;
}

/** Where a document stands among the frames of its page. */
interface Nesting {
  depth: number;
  /** All documents around it are the site's own. Advertisements nest their frames under other hosts. */
  inOwn: boolean;
  page: { url: string; framesLeft: number };
}

const frameMs = 5000;
/** Of one page, at all depths together. */
const maxFrames = 50;
const maxFrameDepth = 3;
/** A page that polls always has a request open, so only this many are waited for in vain. */
const maxAnswersAwaited = 6;
/** How long to wait for an answer that a page plainly needs: its content, or more of its feed. */
const neededAnswerMs = 12_000;
const maxScriptRedirects = 3;

/** Reads the page that is loaded, or the one that its script replaces it with. */
export async function draftPage(page: Page, read: Read, options: ReadOptions): Promise<Drafted> {
  for (let redirects = 0; ; redirects++) {
    try {
      const nesting = { depth: 0, inOwn: true, page: { url: page.url(), framesLeft: maxFrames } };
      return await draftDocument(await World.of(page), read, options, nesting);
    } catch (error) {
      if (page.isClosed() || !/context|navigated/i.test(String(error))) throw error;
      if (redirects === maxScriptRedirects)
        throw refusal("PAGE_UNREADABLE", "The page keeps replacing itself. Try another address.");
      await page.waitForLoadState("domcontentloaded");
    }
  }
}

async function draftDocument(
  world: World,
  read: Read,
  options: ReadOptions,
  nesting: Nesting,
): Promise<Drafted> {
  await world.call("begin", options);
  const isCutOff = await gather(world, read);
  if (options.forActing) await world.noteListeners();
  const draft = await world.call("finish");
  if (isCutOff) draft.listEnd = "deadline";
  return { world, draft, frames: await draftFrames({ world, draft }, read, options, nesting) };
}

/** Notes a cut in `draft` for each frame that is left out and may hold content. */
async function draftFrames(
  { world, draft }: Omit<Drafted, "frames">,
  read: Read,
  options: ReadOptions,
  { depth, inOwn, page }: Nesting,
): Promise<Drafted["frames"]> {
  // A frame that a page fills itself has no host.
  const host = URL.parse(draft.url)?.host;
  const isOwn = inOwn && (depth === 0 || !host || host === URL.parse(page.url)?.host);
  const readFrame = async (target: number, inFrame: ReadOptions) => {
    const inner = await world.frame(assertDefined(draft.nodes[target]).id);
    return inner && draftDocument(inner, read, inFrame, { depth: depth + 1, inOwn: isOwn, page });
  };
  const frames = draft.targets
    .flatMap((target, index) => ("frame" in target ? [{ target: index, large: target.large }] : []))
    .sort((a, b) => Number(b.large) - Number(a.large));
  // A page with little of its own may be only the surround of a large frame, which then has the list.
  const content = draft.isShell && !draft.listEnd ? frames.find(({ large }) => large) : undefined;
  const drafts = frames.map(async (frame) => {
    if (depth >= maxFrameDepth || page.framesLeft-- <= 0) {
      if (isOwn || frame.large) draft.cuts.push("frames");
      return [frame.target, undefined] as const;
    }
    const isAside = options.isAside || frame !== content;
    // A frame that hangs or goes away must not take its page with it.
    const limitMs = frameMs + (isAside ? 0 : Math.max(0, read.deadline - performance.now()));
    const reading = readFrame(frame.target, { ...options, isAside }).catch(() => undefined);
    const drafted = await Promise.race([reading, sleep(limitMs, "late" as const, { ref: false })]);
    if (drafted !== "late") return [frame.target, drafted] as const;
    if (frame.large) draft.cuts.push("frames");
    return [frame.target, undefined] as const;
  });
  return new Map(await Promise.all(drafts));
}

/** Lets the page gather, again after each answer that it was waiting for. True if its feed was cut off. */
async function gather(world: World, { traffic, deadline }: Read): Promise<boolean> {
  let most = { count: 0, at: 0 };
  for (let awaited = 0; ; awaited++) {
    const { isEnough, count, grew, idleMs, isShell } = await world.call(
      "gather",
      deadline - performance.now(),
    );
    if (isEnough) return false;
    if (count > most.count) [most, awaited] = [{ count, at: performance.now() - idleMs }, 0];
    const isOwed = () => count > 0 && traffic.owesItems(most.at, grew);
    const isNeeded = isOwed() || (count === 0 && isShell);
    const goesOn = awaited < maxAnswersAwaited && performance.now() < deadline;
    if (!goesOn || !(await traffic.awaitAnswer(isNeeded ? neededAnswerMs : undefined)))
      return isOwed();
  }
}

/** The document that has the page's main list: its own, or a frame's. */
export function listDocumentOf(top: Drafted): Drafted | undefined {
  if (top.draft.listEnd) return top;
  return [...top.frames.values()].map((frame) => frame && listDocumentOf(frame)).find(Boolean);
}

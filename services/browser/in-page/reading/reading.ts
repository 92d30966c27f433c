import { type Box, clean, oneLine, textOf } from "../dom/box.ts";
import { boxOf } from "../dom/box-of.ts";
import { Look } from "../dom/look.ts";
import { idOf } from "../dom/nodes.ts";
import { isInView, scrollerOf, scrollFurther, scrollToItem } from "../dom/scrolling.ts";
import { Targets } from "../dom/targets.ts";
import type { Draft, DraftBlock, DraftCut } from "../draft.ts";
import { findList, type Item, isPlacedByCoordinates, type List } from "../lists/find-items.ts";
import { likeness } from "../lists/likeness.ts";
import { growsAtEnd } from "../lists/order.ts";
import { findPaging, hasMoreButton } from "../lists/paging.ts";
import { unfilledAmong } from "../lists/unfilled.ts";
import { type Entry, Gathered, withoutRepeats } from "./gathered.ts";
import { offerBlocks } from "./offers.ts";
import { outlineOf } from "./outline.ts";
import { patienceMs, patienceWith } from "./patience.ts";
import { placesToPass, scrollPast } from "./scroll-past.ts";
import {
  awaitsContent,
  canChange,
  isLoading,
  isShell,
  nextChange,
  shadowRootsIn,
} from "./waiting.ts";
import { writeItem } from "./write-item.ts";
import { writePage } from "./writer.ts";

export interface ReadOptions {
  /** Absent: 30 from a feed that loads as it scrolls, and all of a list that is there already. */
  items: number | undefined;
  /** Gives the controls inside items refs too. */
  itemControls: boolean;
  /** The reader may click and type, so it is given every control, with a name. */
  forActing: boolean;
  /** For a frame beside the page's content. It is taken as it is, with no scrolling, waiting or items. */
  isAside: boolean;
  /** Reads past `items` to the end of a list that grows there. */
  toNewest: boolean;
  /** The owner's CSS selector for items, or "". */
  selector: string;
  /** The template of the list, if an earlier page of it has been read. */
  template?: string[];
}

interface Progress {
  isEnough: boolean;
  count: number;
  /** Scrolling has brought items. */
  grew: boolean;
  /** Since the last new item. */
  idleMs: number;
  isShell: boolean;
}

const defaultItems = 30;
/** How long to wait for items' bodies, since the last one came. */
const bodyPatienceMs = 2000;
/** A section that has come may hold further ones, but a page that keeps drawing new ones is not chased. */
const maxPasses = 5;
const nudgeMs = 250;
const tickMs = 125;
/** Styles can show or hide things with no change to the document. */
const lookAnywayMs = 500;

/**
 * One observation in the making. Its waits are counted on the page's own timers and frames, so that
 * a busy machine makes a read slower and no shorter.
 */
export class Reading {
  private readonly targets: Targets;
  private readonly gathered: Gathered;
  private root: Box | undefined;
  private cuts: DraftCut[] = [];
  private transparent: Element[] = [];
  private list: List | undefined;
  private onPage: Entry[] = [];
  private start: { scroller: Element; top: number } | undefined;
  /** Scrolling brought more items. */
  private grew = false;
  /** Items that have been in view, or were given up on, while they lacked a body. */
  private readonly visited = new WeakSet<Entry>();
  private bodyWaitMs = 0;
  private readonly beganAt = performance.now();
  private lastItemAt = 0;
  private passes = 0;
  private hasTimedOut = false;

  constructor(private readonly options: ReadOptions) {
    this.targets = new Targets(options.forActing);
    this.gathered = new Gathered((item) => writeItem(item, this.targets, options.itemControls));
  }

  /** Looks and scrolls until it has enough whole items or nothing more comes, and says how many it has. */
  async gather(limitMs: number): Promise<Progress> {
    const deadline = performance.now() + limitMs;
    /** Since the last progress. Time in which the page got no turn does not count. */
    let waitedMs = 0;
    let nudgeAt = 0;
    let most = { count: -1, text: 0 };
    let lookAt = 0;
    for (;;) {
      if (performance.now() >= lookAt) {
        this.look();
        lookAt = performance.now() + lookAnywayMs;
      }
      const now = performance.now();
      const count = this.gathered.entries.length;
      const last = this.list?.items.at(-1)?.box.element;
      const loading = isLoading(now - this.beganAt);
      const isStatic = this.options.isAside || !canChange();
      const awaitsBodies = !isStatic && this.attendToBodies();
      const isEnough = isStatic || (count >= this.wanted && !awaitsBodies);
      if (isEnough && !loading) return this.progress(true);
      // Without a list, progress is a good deal more text. A ticking clock is not.
      const text = last ? 0 : Math.floor((this.root?.size ?? 0) / 200);
      if (awaitsBodies) waitedMs = 0;
      else if (count !== most.count || text > most.text) {
        most = { count, text };
        [waitedMs, nudgeAt] = [0, nudgeMs];
        if (last && !isEnough) this.scrollTo(last);
      } else if (last && !isEnough && waitedMs >= nudgeAt) {
        nudgeAt = waitedMs + nudgeMs;
        scrollFurther(last);
      }
      const isStill = !loading && waitedMs >= Math.min(this.patience(), patienceMs.page);
      if (isStill && now <= deadline && (await this.scrollPastTheRest(deadline))) {
        [waitedMs, lookAt] = [0, 0];
        continue;
      }
      this.hasTimedOut = now > deadline;
      if (this.hasTimedOut || (!loading && waitedMs >= this.patience()))
        return this.progress(false);
      const isBrief = loading || (awaitsBodies && this.bodyWaitMs >= bodyPatienceMs);
      const hasChanged = await nextChange(
        isBrief ? 25 : tickMs,
        this.root ? shadowRootsIn(this.root) : [],
      );
      const passedMs = Math.min(performance.now() - now, tickMs);
      waitedMs += passedMs;
      if (awaitsBodies) this.bodyWaitMs += passedMs;
      if (hasChanged || loading || waitedMs >= this.patience()) lookAt = 0;
    }
  }

  finish(): Draft {
    const { root, list } = this;
    const items = list?.items ?? [];
    const boxes = items.map(({ box }) => box);
    // The listeners on items' controls have only just been noted.
    if (this.options.forActing && this.options.itemControls) {
      for (const [index, entry] of this.onPage.entries()) {
        const item = items[index];
        if (item && textOf(item.box) === entry.text)
          entry.block = writeItem(item, this.targets, true);
      }
    }
    const all = withoutRepeats(this.gathered.entries);
    const kept = this.options.items || this.grew ? all.slice(0, this.wanted) : all;
    const blocks = root ? writePage(root, this.targets, this.placesOf(kept, items)) : [];
    const offers = this.options.isAside ? [] : offerBlocks();
    return {
      documentId: idOf(document.documentElement),
      url: location.href,
      title: oneLine(clean(document.title.slice(0, 200))),
      // A list that has left the page since it was gathered is given after it.
      blocks: [...offers, ...blocks, ...(list ? [] : kept.map(({ block }) => block))],
      targets: this.targets.list,
      nodes: this.targets.nodes,
      listEnd: this.whyItEnded(kept.length, all.length),
      paging: root && list ? findPaging(root, boxes) : {},
      growsAtEnd: growsAtEnd(items),
      template: [...(list?.template ?? [])],
      isShell: !!root && isShell(root),
      outline: root && outlineOf(root, boxes),
      cuts: this.cuts,
    };
  }

  /** Scrolls back to where this reading began, so that the next sees the same items. */
  async rewind(): Promise<void> {
    if (!this.start || this.start.scroller.scrollTop === this.start.top) return;
    this.start.scroller.scrollTo({ top: this.start.top, behavior: "instant" });
    await nextChange(nudgeMs, []);
  }

  private progress(isEnough: boolean): Progress {
    const { gathered, grew, root } = this;
    const idleMs = performance.now() - this.lastItemAt;
    return {
      isEnough,
      count: gathered.entries.length,
      grew,
      idleMs,
      isShell: !root || isShell(root),
    };
  }

  private get wanted(): number {
    const { toNewest, items = defaultItems } = this.options;
    return toNewest && growsAtEnd(this.list?.items ?? []) ? Number.POSITIVE_INFINITY : items;
  }

  private look(): void {
    const { selector, template, isAside } = this.options;
    const before = this.list;
    const known = this.grew ? before?.template : template && new Set(template);
    const look = new Look();
    this.root = boxOf(document.documentElement, look);
    this.cuts = [...look.cuts];
    this.transparent = look.transparent;
    this.list = this.root && !isAside ? findList(this.root, selector, known) : undefined;
    if (!this.list) return;
    const count = this.gathered.entries.length;
    const { onPage, hasFilledIn } = this.gathered.update(this.list.items);
    this.onPage = onPage;
    if (this.gathered.entries.length > count) this.lastItemAt = performance.now();
    if (hasFilledIn) this.bodyWaitMs = 0;
    // Until scrolling has brought items, those that are gone were placeholders or another list.
    const isOther = !!before && likeness(before.template, this.list.template) < 0.5;
    if (!this.grew && (isOther || !this.hasScrolled)) this.gathered.keepOnly([...onPage]);
    else this.grew ||= this.gathered.entries.length > count;
  }

  private get hasScrolled(): boolean {
    return !!this.start && this.start.scroller.scrollTop !== this.start.top;
  }

  /** Brings items that lack their bodies into view, a window at a time. Says whether any is still awaited. */
  private attendToBodies(): boolean {
    const items = this.list?.items ?? [];
    const wanted = new Set(this.gathered.entries.slice(0, this.wanted));
    const unfilled = new Set(unfilledAmong(items.map(({ box }) => box)));
    const pending = items.flatMap(({ box }, index) => {
      const entry = this.onPage[index];
      const isPending = entry && wanted.has(entry) && unfilled.has(box) && !this.visited.has(entry);
      return isPending ? [{ entry, element: box.element }] : [];
    });
    const [first] = pending;
    if (!first) return false;
    if (!isInView(first.element)) {
      this.scrollTo(first.element);
      if (!isInView(first.element)) this.visited.add(first.entry);
    } else if (this.bodyWaitMs >= bodyPatienceMs) {
      for (const { entry, element } of pending) if (isInView(element)) this.visited.add(entry);
    }
    return true;
  }

  /** Says whether there was anything to scroll to. A feed is scrolled as a list, which skips no item. */
  private async scrollPastTheRest(deadline: number): Promise<boolean> {
    if (!this.root || this.grew || this.passes++ >= maxPasses) return false;
    const items = this.list?.items.map(({ box }) => box) ?? [];
    const places = placesToPass(this.root, this.transparent, items);
    await scrollPast(places, deadline);
    return places.length > 0;
  }

  private scrollTo(element: Element): void {
    const scroller = scrollerOf(element);
    this.start ??= { scroller, top: scroller.scrollTop };
    scrollToItem(element);
  }

  private patience(): number {
    const { root, grew, beganAt, options } = this;
    return patienceWith({
      root,
      items: this.list?.items.map(({ box }) => box),
      grew,
      beganAt,
      isFurtherPage: !!options.template,
      hasScrolledForMore: this.hasScrolled && !!options.items,
    });
  }

  /** The blocks that stand in for each item. If some have left the page, all stand where the first is. */
  private placesOf(kept: Entry[], items: Item[]): Map<Box, DraftBlock[]> {
    const [isKept, isOnPage] = [new Set(kept), new Set(this.onPage)];
    const inPlace =
      kept.every((entry) => isOnPage.has(entry)) &&
      !items.some(({ box }) => isPlacedByCoordinates(box));
    return new Map(
      items.map(({ box }, index) => {
        const own = this.onPage.slice(index, index + 1).filter((entry) => isKept.has(entry));
        const entries = inPlace ? own : index === 0 ? kept : [];
        return [box, entries.map(({ block }) => block)];
      }),
    );
  }

  private whyItEnded(kept: number, gathered: number): Draft["listEnd"] {
    const { root, list } = this;
    const boxes = list?.items.map(({ box }) => box) ?? [];
    const mayLoadMore = canChange() && !this.options.isAside;
    if (kept < gathered) return "count";
    if (kept < this.wanted) {
      const isStalled =
        mayLoadMore && !!root && awaitsContent(root, boxes) && (!!list || isShell(root));
      // A feed that is replaced by an error as it scrolls has not been read to its end.
      if (this.hasTimedOut || isStalled || (kept > 0 && !list)) return "deadline";
    }
    if (!root || !list) return undefined;
    if (hasMoreButton(root, boxes)) return "button";
    return kept >= this.wanted && mayLoadMore ? "count" : "complete";
  }
}

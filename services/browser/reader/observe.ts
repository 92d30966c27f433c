import { randomUUID } from "node:crypto";
import type { Page } from "playwright";
import type { Observation } from "#proto/errand/browser/v1/observation";
import type { Draft } from "../in-page/draft.ts";
import type { ReadOptions } from "../in-page/reading/reading.ts";
import { assemble } from "./assemble.ts";
import { draftPage, listDocumentOf } from "./draft-page.ts";
import {
  followPages,
  itemsIn,
  type NoPage,
  type OpenPage,
  type PagedList,
} from "./follow-pages.ts";
import { givenRefsOf } from "./given-refs.ts";
import { World } from "./isolated-world.ts";
import { Refs } from "./refs.ts";
import type { Traffic } from "./traffic.ts";

/** As in ReadPageRequest. */
export interface Numbering {
  firstRef?: number;
  refStep?: number;
}

export interface ObserveOptions extends Numbering {
  items?: number;
  itemControls?: boolean;
  forActing?: boolean;
  toNewest?: boolean;
  itemSelector?: string;
  /** Loads another page of the list. Without it, only the page that is open is read. */
  turnTo?: (url: string) => Promise<NoPage | undefined>;
}

/** After this, a slow list is given as far as it came. */
const gatherMs = 40_000;

/** Reads the page that is loaded. What an earlier observation of it gave a ref keeps that ref. */
export async function observe(
  page: Page,
  traffic: Traffic,
  {
    items,
    itemControls = false,
    forActing = false,
    toNewest = false,
    itemSelector = "",
    firstRef,
    refStep,
    turnTo,
  }: ObserveOptions,
): Promise<Observation> {
  const read = { traffic, deadline: performance.now() + gatherMs };
  const options: ReadOptions = {
    items: items || undefined,
    itemControls,
    forActing,
    toNewest,
    selector: itemSelector,
    isAside: false,
  };
  const top = await draftPage(page, read, options);
  let hasLeft = false;
  const open: OpenPage = async (url, count) => {
    if (performance.now() > read.deadline) return "failed";
    const noPage = await turnTo?.(url);
    hasLeft ||= noPage !== "forbidden";
    // The page will be left again, so its controls could not be used.
    const further = { ...options, items: count, itemControls: false, template: top.draft.template };
    return noPage ?? draftPage(page, read, further).catch(() => "failed" as const);
  };
  const list =
    turnTo && items && top.draft.listEnd
      ? await followPages(top, open, items, toNewest)
      : asItStands(listDocumentOf(top));
  const given = givenRefsOf(page);
  const refs = given.begin(top.draft, firstRef || 1, refStep || 1);
  const observation = assemble(top, list, randomUUID(), refs);
  // Once the first page has been left, an action finds its control afresh.
  if (!hasLeft) given.keep(refs);
  return observation;
}

/** An observation of a document that is no web page. It has no nodes, so nothing in it can be acted on. */
export async function observeDraft(page: Page, draft: Draft, { firstRef, refStep }: Numbering) {
  const top = { world: await World.of(page), draft, frames: new Map() };
  const refs = new Refs(firstRef || 1, refStep || 1, new Map());
  return assemble(top, asItStands(listDocumentOf(top)), randomUUID(), refs);
}

function asItStands(document: ReturnType<typeof listDocumentOf>): PagedList {
  const { listEnd, paging } = document?.draft ?? {};
  const end = listEnd === "complete" && paging?.next ? "count" : listEnd;
  return { items: document ? itemsIn(document) : [], end };
}

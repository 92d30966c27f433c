import type { Cut } from "#proto/errand/browser/v1/observation";
import type { ToolResult } from "../../../agent/tool.ts";
import type { Finding } from "./findings.ts";
import type { Portrait } from "./page-kind/portrait.ts";
import type { Shortfall } from "./sift.ts";

/** A finding as it is stored with a run. */
export interface Entry extends Omit<Finding, "block"> {
  /** The page of the result that holds it. Absent if it was left out, and 0 if no page does. */
  page?: number;
  author?: { name: string; url: string };
  /** A menu's entry or a control, with no sentence around it. */
  isLabel?: boolean;
  /** Another source has the same story, and it was shown there. */
  isRepeat?: boolean;
  /** The other sources that have this story. */
  alsoOn?: { name: string; url?: string }[];
}

/** One read of a run's site, as data. The digest and the task's memory both work from it. */
export interface PageRead {
  /** The observation's revision. */
  id: string;
  /** The same for each read of this address by this task. */
  pageId: string;
  siteName: string;
  url: string;
  title: string;
  entries: Entry[];
  pageCount: number;
  isEntry: boolean;
  /** There is a record of the page's lines to compare with. */
  isReread: boolean;
  shortfall?: Shortfall;
  /** For a page that is too large: the parts that were not read. */
  cuts?: Cut[];
  /** Present if later reads are to be judged against this one. */
  portrait?: Portrait;
  /** As far as this page goes, the run may end without a model call. */
  needsNoModel: boolean;
  /** The task's record of the page is recent and lists the same things, so it need not be written again. */
  isAsRecorded: boolean;
}

/** What a tool's memo tells of the part of a read that it gave the model. */
export interface ReadMemo {
  /** With a read's first page. */
  read?: PageRead;
  /** With a further page. */
  further?: { readId: string; page: number };
}

export interface GivenRead extends PageRead {
  /** The pages of the result that the model has had. */
  given: Set<number>;
}

/** The latest read of each page, in the order that they were first read. */
export function readsOf(steps: Pick<ToolResult, "memo">[]): GivenRead[] {
  const memos = steps.map(({ memo }) => (memo ?? {}) as ReadMemo);
  const latest = new Map(memos.flatMap(({ read }) => (read ? [[read.pageId, read]] : [])));
  return [...latest.values()].map((read) => {
    const pages = memos.flatMap(({ further }) => (further?.readId === read.id ? further.page : []));
    return { ...read, given: new Set([1, ...pages]) };
  });
}

/** Whether the model has had an entry, on this run or an earlier one. */
export function wasShown({ page, state }: Entry, { given }: GivenRead): boolean {
  return state === "known" || page === undefined || given.has(page);
}

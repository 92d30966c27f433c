import { createHash } from "node:crypto";
import type { Sighting } from "./sighting.ts";

/** The items that one page last showed at one link. */
export interface LinkRecord {
  id: string;
  pageId: string;
  url: string;
  sightings: Sighting[];
  seenAtMs: number;
}

/** A page as it was last read. */
export interface PageRecord {
  items: Sighting[];
  lines: Sighting[];
  /** The fingerprint of the instruction that it was read for. Errand 0.3.0 and earlier kept none. */
  instruction?: string;
  seenAtMs: number;
  /** The last of the later checks that found it so, if there were any. */
  checkedAtMs?: number;
}

/** What Errand 0.2.0 and earlier kept of an item, a table row or a page, under a hash. */
export interface OlderRecord {
  id: string;
  text: string;
  seenAtMs: number;
}

/** What a task remembers that bears on one read. */
export interface Memory {
  pageId: string;
  page?: PageRecord;
  /** Those at the same paths as the page's items, whatever their parameters. */
  links: LinkRecord[];
  older: OlderRecord[];
  /** If the task's last run read this page, and used nothing but entry pages: that run's `routineOf`. */
  soleReadFor?: string;
}

export function fingerprint(text: string): string {
  return createHash("sha256").update(text).digest("base64url");
}

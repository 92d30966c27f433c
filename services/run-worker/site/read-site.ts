import * as z from "zod";
import { present } from "#api/present";
import type { Reason } from "#api/refusal";
import type { Observation } from "#proto/errand/browser/v1/observation";
import { ReaderService } from "#proto/errand/browser/v1/reader_service";
import { ReportMode } from "#proto/errand/common/v1/execution";
import type { RunContext } from "../agent/run-context.ts";
import { recall, routineId, routineOf } from "../seen/seen-items.ts";
import { idOf, pageId, sift, valuesOf } from "../seen/sift.ts";
import { defineTool, type Tool, type ToolResult } from "../tools/tool.ts";
import type { SiteLease } from "./site-lease.ts";
import { firstPage, furtherPage, nextRef, pagesOf } from "./stored-pages.ts";

/** What can go wrong with one page, and leaves others worth trying. */
export const pageFailures: Reason[] = [
  "INVALID_REQUEST",
  "ORIGIN_NOT_ALLOWED",
  "ADDRESS_NOT_ALLOWED",
  "SITE_UNREACHABLE",
  "PAGE_TIMEOUT",
  "PAGE_CRASHED",
  "SITE_ERROR",
  "CERTIFICATE_INVALID",
  "NOT_A_PAGE",
  "PAGE_UNREADABLE",
];

export function readSiteTool(run: RunContext, lease: SiteLease): Tool {
  const { worker, transcript, signal } = run;
  return defineTool({
    name: "read_site",
    description:
      "Read a page of the site. Scrolls a feed by itself, so one call gathers all the items.",
    input: z.object({
      path: z.string().optional().describe("Default: the entry page"),
      items: z.int().min(1).max(500).optional().describe("Feed items to gather. Default 30"),
      page: z.int().min(1).optional().describe("A further page of a long result"),
      stay: z.boolean().optional().describe("Read the open page again without loading it"),
      controls: z.boolean().optional().describe("Show the controls inside items"),
    }),
    recoverable: pageFailures,
    async run({ path = "", items, page = 1, stay, controls }) {
      const source = `path ${path}`;
      if (page > 1) {
        const isMeant = (other: string) => (path ? other === source : other.startsWith(source));
        return furtherPage(transcript, isMeant, page);
      }
      const { leaseId, replica } = await lease.hold();
      const firstRef = nextRef(transcript);
      const { observation } = await worker
        .browser(ReaderService, replica)
        .readPage(
          { leaseId, url: path, items, stay, itemControls: controls, firstRef },
          { signal },
        );
      return showObservation(run, present(observation), source);
    },
  });
}

/** Gives the model an observation of its site, less what its task has reported. A message sees all. */
export async function showObservation(
  { worker, seed, transcript, observationTokens }: RunContext,
  observation: Observation,
  source: string,
): Promise<ToolResult> {
  const identified = observation.blocks.filter(idOf);
  const ids = [routineId, pageId(observation), ...identified.map(idOf)];
  const memory = seed.task ? await recall(worker.db, seed.task.id, ids) : {};
  const sifted = sift(observation, seed.task?.report ?? ReportMode.ALL, memory);
  const values = new Map(identified.map((block) => [idOf(block), valuesOf(block)]));

  const pages = pagesOf({ ...observation, blocks: sifted.blocks }, observationTokens, sifted.notes);
  const stored = pages.map(({ text, links, blocks }, index) => ({
    text,
    links,
    seen: {
      // Still on the page, so their 30 days start again.
      ...(index === 0 && sifted.dropped),
      ...Object.fromEntries(
        blocks.filter(idOf).map((one) => [idOf(one), present(values.get(idOf(one)))]),
      ),
      ...(index === pages.length - 1 && sifted.rest),
    },
  }));
  const routine = routineOf(seed, pageId(observation));
  // The model needs no second call if the last run was this same read and nothing else.
  const nothingNew =
    sifted.isQuiet && memory[routineId] === routine && transcript.toolSteps().length === 0;
  return { ...firstPage(observation, stored, { source, routine }), nothingNew };
}

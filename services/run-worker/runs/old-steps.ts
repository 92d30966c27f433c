// A step holds what its run needs to go on. Once the run has ended, most of that is read by nothing.
import type { Step, ToolStep } from "../agent/transcript.ts";
import { asDestination, linkedUrls } from "../tools/site/citations.ts";

/** What `findEarlierSource` reads, so that a reply can open a link from an earlier answer. */
interface LinkProof {
  url?: string;
  siteId?: string;
  fingerprints?: Record<string, string>;
}

/** Nothing inside such a mark can close it. */
const untrustedText = /<untrusted\b[\s\S]*?(?:<\/untrusted>|$)/g;

const removalNote = "[This page is no longer kept.]";

/** A step with its page stored once, as the model was given it, and without the model's reasoning. */
export function withoutCopies(step: Step): Step {
  if (step.kind === "correction") return step;
  if (step.kind === "model") {
    const content = step.message.content.flatMap((part) =>
      part.type === "text" ? { type: part.type, text: part.text } : [],
    );
    return { ...step, message: { ...step.message, content } };
  }
  const { url, siteId, fingerprints } = (step.memo ?? {}) as LinkProof;
  return { ...step, memo: fingerprints && { url, siteId, fingerprints } };
}

/** A run's steps without what they read. Of their links, those in the run's answer stay. */
export function withoutPages(steps: Step[], answer: string): Step[] {
  const cited = new Set(linkedUrls(answer).map(asDestination));
  const isCited = (url: string) => cited.has(asDestination(url));
  const links = steps.flatMap((step) =>
    step.kind === "tool" ? Object.entries(step.links ?? {}) : [],
  );
  const citedRefs = new Set(links.filter(([, url]) => isCited(url)).map(([ref]) => ref));
  // A last turn only repeats the answer, which is with the run.
  const kept = answer && steps.at(-1)?.kind === "model" ? steps.slice(0, -1) : steps;
  return kept
    .map(withoutCopies)
    .map((step) => (step.kind === "tool" ? withoutPage(step, citedRefs) : step));
}

function withoutPage(step: ToolStep, refs: Set<string>): ToolStep {
  const ofRefs = (byRef: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(byRef).filter(([ref]) => refs.has(ref)));
  const proof = step.memo as LinkProof | undefined;
  const text = step.text.replace(untrustedText, removalNote);
  return {
    ...step,
    text,
    isPageRemoved: step.isPageRemoved || text !== step.text,
    links: ofRefs(step.links),
    memo: proof && { ...proof, fingerprints: ofRefs(proof.fingerprints) },
  };
}

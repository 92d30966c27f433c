import { create } from "@bufbuild/protobuf";
import { withoutRefs } from "#observation/refs";
import { type Observation, OutlineSchema } from "#proto/errand/browser/v1/observation";
import type { DraftOutline } from "../in-page/reading/outline.ts";
import type { Drafted } from "./draft-page.ts";

/** Every block is searched for in the periphery. Past this much of it, blocks count as content. */
const maxPeripheryLength = 50_000;

/** Gives an observation the outline of its main document, and marks the blocks around its content. */
export function addOutline(observation: Observation, top: Drafted): void {
  const outlines = outlinesIn(top);
  // A page may be only a shell for a frame, which then has the list or else most of the text.
  const main =
    outlines.find(({ itemShapes }) => itemShapes.length > 0) ??
    outlines.toSorted((a, b) => b.content.length - a.content.length)[0];
  const asksForSecret = outlines.some((outline) => outline.asksForSecret);
  const hasRobotCheck = outlines.some((outline) => outline.hasRobotCheck);
  observation.outline = create(OutlineSchema, { ...main, asksForSecret, hasRobotCheck });

  const periphery = squash(outlines.map((outline) => outline.periphery).join("")).slice(
    0,
    maxPeripheryLength,
  );
  const content = squash(outlines.map((outline) => outline.content).join(""));
  for (const block of observation.blocks.filter(({ item }) => !item)) {
    const text = squash(withoutRefs(block.text));
    block.peripheral = periphery.includes(text) && !content.includes(text);
  }
}

function outlinesIn({ draft, frames }: Drafted): DraftOutline[] {
  const inFrames = [...frames.values()].flatMap((frame) => (frame ? outlinesIn(frame) : []));
  return draft.outline ? [draft.outline, ...inFrames] : inFrames;
}

/** Blocks have marks and spacing of their own, so only letters and digits are compared. */
function squash(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}

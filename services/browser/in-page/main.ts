// Runs inside the page, in an isolated world. Built into dist/in-page.js.
import { assertDefined } from "#api/assert-defined";
import { Reading, type ReadOptions } from "./reading/reading.ts";
import { loadLazyFrames } from "./reading/waiting.ts";

export { aimThrough } from "./acting/aim.ts";
export { findOption, isOpen, takeFilter } from "./acting/combobox.ts";
export { findFollowControl, listCandidates, listFrames } from "./acting/find.ts";
export { followStatus } from "./acting/follow-controls.ts";
export { glance } from "./acting/glance.ts";
export {
  aim,
  arm,
  describeNode,
  finishTyping,
  hold,
  letGo,
  rowChange,
  selectContents,
} from "./acting/held.ts";
export { boundsOf, markControl, maskSecrets, removeMarks } from "./acting/marks.ts";
export { surroundingsOf } from "./acting/surroundings.ts";
export { filesIn } from "./acting/uploads.ts";
export { readBack, setValue, whyUnfit } from "./acting/values.ts";
export { keepFormInWindow, openInWindow } from "./acting/windows.ts";
export { noteListeners } from "./dom/handlers.ts";
export { nodeAt } from "./dom/nodes.ts";

/** The latest observation of this document. It goes when the document does. */
let current: { reading: Reading; url: string } | undefined;

/** Starts an observation, which ends the one before. */
export async function begin(options: ReadOptions): Promise<void> {
  if (current?.url === location.href) await current.reading.rewind();
  if (!options.isAside) await loadLazyFrames();
  current = { reading: new Reading(options), url: location.href };
}

export function gather(limitMs: number) {
  return assertDefined(current).reading.gather(limitMs);
}

export function finish() {
  assertDefined(current).url = location.href;
  return assertDefined(current).reading.finish();
}

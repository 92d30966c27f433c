// A model may answer, or find nothing new, although its file never arrived. Errand then says so itself.
import { extname } from "node:path";
import type { ToolStep } from "../../agent/transcript.ts";
import { causeInWords } from "../cause-in-words.ts";

/** Another try would end the same way. */
const lasting = [
  "FILE_TOO_LARGE",
  "APPROVAL_DENIED",
  "OPERATOR_DENIED",
  "LINK_ACTS",
  "SCOPE_MISSING",
];

const targetOf = ({ input }: ToolStep): { ref?: number; path?: string } => Object(input);

export interface DownloadMemo {
  /** Set if an action started downloads: the reasons why some of them were not saved. */
  failedDownloads?: string[];
}

/** The failed downloads that no later action made good, by taking the same steps again. */
function failedDownloads(steps: ToolStep[]): string[] {
  const reasonsByInput = new Map<string, string[]>();
  for (const { input, memo } of steps) {
    const { failedDownloads } = (memo ?? {}) as DownloadMemo;
    if (failedDownloads) reasonsByInput.set(JSON.stringify(input), failedDownloads);
  }
  return [...reasonsByInput.values()].flat();
}

function whyUnsaved(steps: ToolStep[]): string[] {
  return [...failedSaves(steps).map(({ reason }) => reason), ...failedDownloads(steps)];
}

/** The failed saves that no later one made good, by saving the same link or the same file. */
function failedSaves(steps: ToolStep[]) {
  const saves = steps.filter(({ toolName, skipped }) => toolName === "save_file" && !skipped);
  return saves.flatMap((step, index) => {
    const { ref, path = "" } = targetOf(step);
    const isTriedAgain = saves
      .slice(index + 1)
      .map(targetOf)
      .some((later) => later.ref === ref || (later.path === path && extname(path)));
    return step.failure && !isTriedAgain ? step.failure : [];
  });
}

export function describeFailedSaves(steps: ToolStep[]): string[] {
  const reasons = whyUnsaved(steps);
  const count = reasons.length === 1 ? "A file was" : `${reasons.length} files were`;
  const causes = [...new Set(reasons)].map(causeInWords).join("; ");
  return reasons.length > 0 ? [`${count} not saved: ${causes}.`] : [];
}

/** Whether a file is still to be saved. Its item must then be new to the next run too. */
export function owesFile(steps: ToolStep[]): boolean {
  return whyUnsaved(steps).some((reason) => !lasting.includes(reason));
}

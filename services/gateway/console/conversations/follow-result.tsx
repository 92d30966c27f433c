import type { ToolStep } from "#proto/errand/conversation/v1/conversation_service";
import { printable } from "#wording/printable";
import { inConsoleWords } from "../shared/console-words.ts";
import { Evidence } from "../shared/evidence.tsx";

/** What became of a run's follows, in the browser's words: one line for each account. */
export function FollowResults({ steps }: { steps: ToolStep[] }) {
  return steps
    .filter(({ tool, failure }) => tool === "follow_account" && !failure)
    .flatMap(({ number, result }) =>
      result.split("\n").map((line) => (
        <Evidence key={`${number} ${line}`} title="What the browser saw">
          {printable(inConsoleWords(line))}
        </Evidence>
      )),
    );
}

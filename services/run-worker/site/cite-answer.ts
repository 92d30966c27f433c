import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { followEvidence } from "../acting/follow-evidence.ts";
import type { RunContext } from "../agent/run-context.ts";
import { RunRow } from "../runs/run-row.ts";
import { expandCitations, linkedUrls } from "./citations.ts";

/** The answer as the owner gets it. Links in the conversation so far count as seen. */
export async function citeAnswer(
  { worker, seed, transcript }: RunContext,
  answer: string,
): Promise<string> {
  const succeeded = { conversationId: seed.conversationId, status: RunStatus.SUCCEEDED };
  // An occurrence begins its conversation.
  const earlier = seed.task ? [] : await worker.db.find(RunRow, succeeded);
  const texts = earlier.flatMap((run) => [run.seed?.prompt ?? "", run.outcome?.answer ?? ""]);
  const alsoSeen = [seed.prompt, ...texts].flatMap(linkedUrls);
  // The evidence comes first, where nothing that the model writes can hide or restyle it.
  const evidenced = [...followEvidence(transcript), answer].join("\n\n");
  return expandCitations(evidenced, transcript.links(), alsoSeen);
}

import * as z from "zod";
import { refusal } from "#api/refusal";
import { shorten } from "#wording/shorten";
import type { RunContext } from "../agent/run-context.ts";
import { defineTool, type Toolkit } from "../agent/tool.ts";

const maxReasonLength = 600;

/** Without this tool, a model that gives up can only say so in an answer, and that counts as success. */
export async function endingToolkit({ transcript }: RunContext): Promise<Toolkit> {
  const tool = defineTool({
    name: "could_not",
    description:
      "End the run as failed. Call it, and give no answer, if you could not do what was asked.",
    input: z.object({ reason: z.string().trim().min(1) }),
    recoverable: [],
    async run({ reason }) {
      const said = asPlainReason(transcript.withoutSecrets(reason));
      throw refusal("COULD_NOT", `The model could not do this: ${said}`);
    },
  });
  return { tools: [tool], guidance: [] };
}

/**
 * Trouble is shown as plain text, in which a ref means nothing. A chat app links any URL in it, and
 * unlike an answer's links, one here was never checked. So only its host is kept.
 */
function asPlainReason(reason: string): string {
  const plain = reason
    .slice(0, 4 * maxReasonLength)
    .replace(/\[([^[\]]*)\]\([^()\s]*\)/g, "$1")
    .replace(/https?:\/\/([^\s/?#]*)\S*/gi, "$1")
    .replace(/\s+/g, " ");
  return shorten(plain, maxReasonLength);
}

import type { LanguageModelV3ToolCallPart } from "@ai-sdk/provider";
import type { Reason } from "#api/refusal";
import { withDefaultCaps } from "#tasks/budget";
import { fitSteps } from "./context-window.ts";
import type { RunContext } from "./run-context.ts";
import type { ToolStep } from "./transcript.ts";

/** The error that a tool call gets in place of running, if it cannot run now. */
export function skipCall(
  { seed, transcript, observationTokens }: RunContext,
  { toolCallId, toolName }: LanguageModelV3ToolCallPart,
  stepRoom: number,
): ToolStep | undefined {
  const error = (reason: Reason, message: string): ToolStep => {
    const result = { text: `${reason}: ${message}`, failure: { reason, message } };
    return { kind: "tool", toolCallId, toolName, ...result, skipped: true };
  };
  if (transcript.usage().toolCalls >= withDefaultCaps(seed.budget).maxToolCalls) {
    return error("TOOL_CALL_LIMIT", "Not run: the run has used all of its tool calls.");
  }
  if (transcript.modelSteps().at(-1)?.malformedCalls.includes(toolCallId)) {
    return error(
      "INVALID_REQUEST",
      "Not run: make it a tool call, with a whole JSON object as its input. If you only quote a call, put it in backticks.",
    );
  }
  const followsAnother = transcript.steps.at(-1)?.kind === "tool";
  if (followsAnother && !fitSteps(transcript.messages(), stepRoom - observationTokens)) {
    return error("CONTEXT_EXCEEDED", "Not run: no room for its result. Call it again by itself.");
  }
  return undefined;
}

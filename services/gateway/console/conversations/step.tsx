import { Text } from "@mantine/core";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Failure } from "#proto/errand/common/v1/failure";
import type { ToolStep } from "#proto/errand/conversation/v1/conversation_service";
import { summariseStep } from "#wording/describe-step";
import { printable } from "#wording/printable";
import { inConsoleWords } from "../shared/console-words.ts";
import classes from "./conversation.module.css";

/** What is wrong with a call's arguments is told in the tool's own terms, which only the model needs. */
function describeFailure({ reason, message }: Failure): string {
  return reason === "INVALID_REQUEST"
    ? "The model asked for this in a way that cannot be carried out."
    : inConsoleWords(message);
}

/** A tool call in one line, which opens to exactly what the model was given. */
export function Step({ step }: { step: ToolStep }) {
  const [opened, setOpened] = useState(false);
  return (
    <details className={classes.step} onToggle={(event) => setOpened(event.currentTarget.open)}>
      <summary>
        <ChevronRight size={14} />
        <span>
          {printable(summariseStep(step))}
          {step.pageRemoved && " · page no longer kept"}
          {step.failure && (
            <Text span inherit c="var(--mantine-color-error)">
              {" "}
              · {describeFailure(step.failure)}
            </Text>
          )}
        </span>
      </summary>
      {opened && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, by keyboard too
        <pre tabIndex={0}>{`${step.tool} ${step.inputJson}\n\n${step.result}`}</pre>
      )}
    </details>
  );
}

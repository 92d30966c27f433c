import { Alert, Button, Code, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { failureOf } from "#api/refusal";
import { inConsoleWords } from "./console-words.ts";
import { NextStepButton } from "./next-step-button.tsx";
import { messageOf } from "./owner-words.ts";

interface ProblemProps {
  error: unknown;
  retry?: () => unknown;
  /** False where the screen around it already offers the next step. */
  offersStep?: boolean;
}

/** An error's cause and next step. Nothing, if there is no error. */
export function Problem({ error, retry, offersStep = true }: ProblemProps) {
  if (!error) return null;
  const { nextStep } = failureOf(error);
  return (
    <Alert color="red" icon={<CircleAlert />} flex="none">
      <Explanation message={messageOf(error)} />
      {offersStep && <NextStepButton step={nextStep} size="xs" mt="xs" mr="xs" />}
      {retry && (
        <Button variant="default" size="xs" mt="xs" onClick={() => retry()}>
          Try again
        </Button>
      )}
    </Alert>
  );
}

interface ExplanationProps {
  message: string;
  /** As part of the text around it. */
  inline?: boolean;
}

export function Explanation({ message, inline }: ExplanationProps) {
  return (
    <Text size="sm" span={inline} inherit={inline}>
      <WithCode text={inConsoleWords(message)} />
    </Text>
  );
}

/** Messages put names in backticks, and those stored by earlier versions put commands there. */
function WithCode({ text }: { text: string }) {
  const [, before, code, after = ""] = /^(.*?)`([^`]+)`(.*)$/s.exec(text) ?? [];
  if (!code) return text;
  return (
    <>
      {before}
      <Code>{code}</Code>
      <WithCode text={after} />
    </>
  );
}

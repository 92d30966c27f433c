import { Text } from "@mantine/core";
import { useState } from "react";
import { assertDefined } from "#api/assert-defined";
import { type Approval, ApprovalStatus } from "#proto/errand/approval/v1/approval_service";
import { summariseAction } from "#wording/describe-action";
import { describeResult } from "#wording/describe-plan";
import { printable } from "#wording/printable";
import { inConsoleWords } from "../shared/console-words.ts";
import { ApprovalBody } from "./approval-body.tsx";
import classes from "./approvals.module.css";

const verdicts: Partial<Record<ApprovalStatus, string>> = {
  [ApprovalStatus.APPROVED]: "You allowed Errand to",
  [ApprovalStatus.DENIED]: "You did not allow Errand to",
  [ApprovalStatus.EXPIRED]: "Closed without an answer: Errand had asked to",
};

/** An approval in one sentence: its question, or its answer. */
export function sentenceOf({ status, action }: Approval): string {
  const summary = printable(summariseAction(assertDefined(action)));
  return verdicts[status] ? `${verdicts[status]} ${summary}.` : `Allow Errand to ${summary}?`;
}

export function ApprovalOutcome({ approval }: { approval: Approval }) {
  const outcome = approval.steps.length > 0 ? describeResult(approval) : approval.result;
  if (!outcome) return null;
  return (
    <Text size="sm" mt={4} style={{ whiteSpace: "pre-wrap" }}>
      {printable(inConsoleWords(outcome))}
    </Text>
  );
}

/** An answer and its outcome, which opens to all that the owner was shown. */
export function AnsweredCard({ approval }: { approval: Approval }) {
  const [opened, setOpened] = useState(false);
  return (
    <section aria-label="Your answer" className={classes.answered}>
      <details onToggle={(event) => setOpened(event.currentTarget.open)}>
        <summary>{sentenceOf(approval)}</summary>
        {opened && <ApprovalBody approval={approval} />}
      </details>
      <ApprovalOutcome approval={approval} />
    </section>
  );
}

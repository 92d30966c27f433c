import { create } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { failure, type Reason } from "#api/refusal";
import { type PlanStep, Sensitivity } from "#proto/errand/approval/v1/action";
import {
  RequestCheck,
  type StepOutcome,
  StepOutcomeSchema,
  StepStatus,
} from "#proto/errand/approval/v1/approval_service";
import type { Failure } from "#proto/errand/common/v1/failure";
import { fillsField, quote, requestCheckWords } from "#wording/describe-plan";
import { linkBookOf } from "../../links/link-book.ts";
import { createTextScreen } from "../../links/screen.ts";
import { destinationOf, type LiveStep } from "../describe-action.ts";
import { makeMove } from "../make-move.ts";
import { answerDialogs } from "./dialogs.ts";
import { listDifferences } from "./find-steps.ts";
import { holdRequest } from "./hold-request.ts";
import type { Plan, Question } from "./plan.ts";
import { doingsBefore } from "./progress.ts";
import { guardRepeats } from "./repeats.ts";

export interface Taken {
  outcome: StepOutcome;
  /** Why the plan ends here. */
  stop?: Failure;
  question?: Question;
}

/** Makes a step's move, and says what came of it. `note` is added to that. */
export async function guardedMove(
  plan: Plan,
  index: number,
  live: LiveStep,
  note: string,
): Promise<Taken> {
  const step = assertDefined(plan.action.steps[index]);
  const screen = createTextScreen(linkBookOf(plan.call.lease));
  const { entered } = doingsBefore(plan.action, index);
  const { moved, dialogs, repeats, check, differences } = await moveUnderGuard(
    plan,
    step,
    live,
    entered,
  );
  const { cancelled } = dialogs;
  const end = (status: StepStatus, result: string, reason?: Reason): Taken => ({
    outcome: create(StepOutcomeSchema, {
      status,
      result,
      requestCheck: cancelled === undefined ? check : undefined,
    }),
    stop: reason && failure(reason, result),
  });
  if (differences.length > 0)
    return end(
      StepStatus.STOPPED,
      screen(`The form's request was held and not sent: ${listDifferences(differences)}.`),
      "PLAN_CHANGED",
    );

  const isUnasked = step.confirm !== undefined && !dialogs.isConfirmed && cancelled === undefined;
  const tellsCheck =
    cancelled === undefined &&
    !moved.failed &&
    step.sensitivity !== Sensitivity.ROUTINE &&
    (destinationOf(live) || entered.length > 0);
  const result = [
    ...dialogs.notes,
    moved.result,
    ...repeats.heldBack.map(
      (name) => `${quote(name)} had gone the first time, and was not repeated.`,
    ),
    isUnasked && "The page did not ask again, so it got no OK.",
    screen(note),
    tellsCheck && requestCheckWords[check],
  ]
    .filter(Boolean)
    .join(" ");
  if (cancelled !== undefined) {
    // A step is taken again only for a question that came before anything was confirmed, or its form went.
    const mayAsk =
      step.confirm === undefined && check !== RequestCheck.MATCHED && !repeats.hasPostedForm;
    return {
      ...end(StepStatus.STOPPED, result, "PLAN_CHANGED"),
      question: mayAsk ? { confirm: cancelled, alreadySent: repeats.sent } : undefined,
    };
  }
  if (moved.uncertain) return end(StepStatus.UNCERTAIN, result, "ACTION_UNCERTAIN");
  return moved.failed || (isUnasked && repeats.sent.length <= repeats.heldBack.length)
    ? end(StepStatus.STOPPED, result, "STEP_FAILED")
    : end(StepStatus.DONE, result);
}

/** The page's dialogs are answered, its form's request is held, and nothing that it sent before goes again. */
async function moveUnderGuard({ call }: Plan, step: PlanStep, live: LiveStep, entered: string[]) {
  const book = linkBookOf(call.lease);
  const destination = destinationOf(live);
  const release =
    destination &&
    (await holdRequest(call.tab.page, {
      destination,
      fields: live.form?.fields ?? [],
      entered,
      secrets: book.secrets,
    }));
  const guarding = await guardRepeats(call, step.alreadySent);
  const answering = answerDialogs(call.tab.page, step.confirm, createTextScreen(book));
  const owesPost = () =>
    destination?.method === "POST" && !answering.hasCome() && !guarding.hasSent();
  const moved = await makeMove(call, live.control, live.move, owesPost).catch((error: unknown) => ({
    error,
  }));
  const dialogs = answering.stop();
  const repeats = await guarding.stop();
  const { check, differences = [] } = (await release?.()) ?? { check: uncheckedAs(step) };
  if ("error" in moved) throw moved.error;
  return { moved, dialogs, repeats, check, differences };
}

/** A click or a key that sends no form may still make the page's script write something. */
function uncheckedAs(step: PlanStep): RequestCheck {
  return fillsField(step) || step.sensitivity === Sensitivity.ROUTINE
    ? RequestCheck.UNSPECIFIED
    : RequestCheck.NOT_POSSIBLE;
}

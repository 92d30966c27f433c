import { assertDefined } from "#api/assert-defined";
import { stepsOf } from "#policy/plan-steps";
import {
  type BrowserAction,
  type Control,
  FieldKind,
  type FormField,
  Gesture,
  type PlanStep,
} from "#proto/errand/approval/v1/action";
import {
  RequestCheck,
  type StepOutcome,
  StepStatus,
} from "#proto/errand/approval/v1/approval_service";
import { describeSize } from "./file-size.ts";

/** Quoted, so that a name which a site or a model chose cannot pass for our own words. */
export const quote = (text = "") => JSON.stringify(text);

export const nameControl = (control?: Control) => `the ${control?.role} ${quote(control?.name)}`;

/** Whether a step gives a field a value. Any other is a click, a key or a load. */
export function fillsField({ gesture }: Pick<PlanStep, "gesture">): boolean {
  return ![Gesture.CLICK, Gesture.PRESS, Gesture.LOAD].includes(gesture);
}

export function summariseMove({ gesture, value, control, file }: PlanStep): string {
  const verbs: Partial<Record<Gesture, string>> = {
    [Gesture.TYPE]: `type ${quote(value)} into`,
    [Gesture.SELECT]: `select ${quote(value)} in`,
    [Gesture.CHECK]: value === "false" ? "uncheck" : "check",
    [Gesture.PRESS]: `press ${quote(value)} in`,
    [Gesture.LOAD]: "load",
    [Gesture.UPLOAD]: `attach ${quote(value)} (${describeSize(file?.size ?? 0)}) to`,
  };
  return `${verbs[gesture] ?? "click"} ${nameControl(control)}`;
}

/** A plan in one line. Only a plan of one step can be told whole in that. */
export function summarisePlan(action: BrowserAction): string {
  const steps = stepsOf(action);
  const last = assertDefined(steps.at(-1));
  const site = `on ${action.siteName}`;
  const confirm = steps.find((step) => step.confirm !== undefined)?.confirm;
  if (confirm !== undefined) return `answer OK to ${quote(confirm)} ${site}`;
  if (steps.length === 1) return `${summariseMove(last)} ${site}`;
  if (action.followHandle) return `follow ${steps.length} accounts ${site}`;
  const fills = steps.filter(fillsField).length;
  const filling = `fill in ${fills} ${fills === 1 ? "field" : "fields"}`;
  if (fills === steps.length) return `${filling} ${site}`;
  if (fills === steps.length - 1 && !fillsField(last))
    return `${filling} and ${summariseMove(last)} ${site}`;
  if (steps.every((step) => summariseMove(step) === summariseMove(last)))
    return `${summariseMove(last)} in ${steps.length} places ${site}`;
  return `take ${steps.length} steps ${site}`;
}

/** What the owner needs to judge a step, beside its move: where its control is, and what it sends. */
export function notesOnStep(action: BrowserAction, index: number): string[] {
  const steps = stepsOf(action);
  const { control, form, sends, confirm, alreadySent } = assertDefined(steps[index]);
  // A form's fields are told once, with the step that sends it or else with its last step.
  const tellsForm =
    form !== undefined && (sends || steps.findLastIndex((one) => one.form === form) === index);
  const { shown, hidden } = tellsForm ? otherFieldsOf(action, index) : { shown: [], hidden: [] };
  const notes = [
    // The step before may just have told the same.
    placeOf(control) !== placeOf(steps[index - 1]?.control) && placeOf(control),
    sends && `Sends the form by ${sends.method} to ${sends.url}`,
    shown.length > 0 && `Its other fields: ${shown.join(", ")}`,
    hidden.length > 0 && `Hidden: ${hidden.join(", ")}`,
    confirm !== undefined &&
      `The page then asks ${quote(confirm)}. Errand answered Cancel the first time, and would now answer OK`,
    alreadySent.length > 0 &&
      `Already sent, and not repeated: ${alreadySent.map((one) => quote(one)).join(", ")}`,
  ];
  return notes.flatMap((note) => note || []);
}

function placeOf(control: Control | undefined): string {
  const heading = control?.headings.at(-1);
  return control?.context || (heading ? `Under ${quote(heading)}` : "");
}

/** The fields of a step's form that neither it nor a step before it fills. */
export function otherFieldsOf(
  { steps, forms }: Pick<BrowserAction, "steps" | "forms">,
  index: number,
) {
  const { form } = assertDefined(steps[index]);
  const filled = steps.slice(0, index + 1).filter((step) => step.form === form && fillsField(step));
  const others = (forms[form ?? -1]?.fields ?? []).filter(
    ({ key }) => !filled.some(({ fieldKey }) => fieldKey === key),
  );
  const isShown = ({ kind }: FormField) => kind === FieldKind.VISIBLE || kind === FieldKind.SECRET;
  return {
    shown: others
      .filter(isShown)
      .map(({ kind, label, value }) =>
        kind === FieldKind.SECRET ? `${quote(label)} (secret)` : `${quote(label)}: ${quote(value)}`,
      ),
    hidden: others.filter((field) => !isShown(field)).map(({ label }) => quote(label)),
  };
}

export function factsOfPlan(action: BrowserAction): Record<string, string | undefined> {
  const steps = stepsOf(action);
  const facts = { Account: action.account, Page: action.url };
  if (steps.length === 1 && steps[0]?.confirm === undefined)
    return { ...facts, Context: notesOnStep(action, 0).join("\n") };
  const lines = steps.map((step, index) => [
    `Step ${action.stepsBefore + index + 1}`,
    [summariseMove(step), ...notesOnStep(action, index)].join("\n"),
  ]);
  return { ...facts, ...Object.fromEntries(lines) };
}

function describeOutcome({ status, result }: StepOutcome): string {
  if (status === StepStatus.NOT_TRIED) return "Not tried.";
  return result || "Begun, with no result recorded: it is uncertain whether this happened.";
}

/** One line for each step. */
export function describeOutcomes(steps: StepOutcome[], stepsBefore = 0): string {
  return steps
    .map((step, index) => `Step ${stepsBefore + index + 1}: ${describeOutcome(step)}`)
    .join("\n");
}

/** What came of an allowed browser action. The steps are known even where its result was lost. */
export function describeResult({
  result,
  steps,
}: {
  result: string;
  steps: StepOutcome[];
}): string {
  if (result) return result;
  return steps.length > 1
    ? describeOutcomes(steps)
    : "nothing recorded, so it is uncertain whether this happened";
}

export const requestCheckWords: Partial<Record<RequestCheck, string>> = {
  [RequestCheck.MATCHED]: "The form's request matched the plan, and was let through.",
  [RequestCheck.DIFFERED]: "The form's request was held, differed from the plan, and was not sent.",
  [RequestCheck.NOT_POSSIBLE]:
    "It was not possible to check the request: there was no ordinary form post to compare.",
};

export function describeRequestChecks(steps: StepOutcome[]): string {
  const lines = steps.flatMap(({ requestCheck }) => requestCheckWords[requestCheck] ?? []);
  return [...new Set(lines)].join("\n");
}

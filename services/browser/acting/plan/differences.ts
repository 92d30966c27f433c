// How the page differs from the plan that was allowed. Each function gives phrases for the owner and the model.

import { equals } from "@bufbuild/protobuf";
import {
  DestinationSchema,
  FieldKind,
  type FormField,
  Gesture,
  type PlanStep,
  Sensitivity,
} from "#proto/errand/approval/v1/action";
import { nameControl, quote } from "#wording/describe-plan";
import { shorten } from "#wording/shorten";
import type { LiveField } from "../../in-page/acting/surroundings.ts";
import { essenceOf, isUnset, mayBeToken, mirrors, namesRecord } from "../fields.ts";

/** A step, and the fields of its form. */
export interface StepView {
  step: PlanStep;
  fields: FormField[];
}

/** What a plan has done so far, by which a change can be its own. */
export interface Doings {
  /** The values that it has entered anywhere. */
  entered: string[];
  /** The keys of the fields of this form that it has filled or clicked. */
  touchedKeys: string[];
  /** An earlier step was in this step's row. */
  touchedRow: boolean;
}

const maxQuoted = 200;
const excerpt = (text: string) => quote(shorten(text, maxQuoted));
const changed = (what: string, was: string, is: string) =>
  `${what} was ${excerpt(was)} and is now ${excerpt(is)}`;

/** Before the first key, all must be as it was. `isToken` names further hidden fields that may differ. */
export function differencesAtStart(
  planned: StepView,
  now: StepView,
  isToken: (key: string) => boolean = () => false,
): string[] {
  const [was, is] = [planned.step.control, now.step.control];
  const name = nameControl(was);
  const found = [
    ...controlDifferences(planned.step, now.step, (_, a, b) => a === b),
    ...(was?.state.join() === is?.state.join()
      ? []
      : [changed(`the state of ${name}`, was?.state.join(" ") ?? "", is?.state.join(" ") ?? "")]),
    ...(planned.step.formAddress === now.step.formAddress
      ? []
      : [changed("the form's address", planned.step.formAddress, now.step.formAddress)]),
    ...changedFields(planned.fields, now.fields)
      .filter(({ key }) => !isToken(key))
      .map(describeFieldChange),
  ];
  const isSame = was?.fingerprint === is?.fingerprint && was?.context === is?.context;
  return found.length > 0 || isSame
    ? found
    : [`${name} is no longer the same control, or leads elsewhere`];
}

/**
 * Once a plan is under way, its own steps change the page: a button is enabled, a total is worked out,
 * an empty field is filled in. They excuse no other value in the place of one that the owner allowed.
 */
export function differencesUnderWay(
  planned: StepView,
  now: StepView & { live: LiveField[] },
  doings: Doings,
): string[] {
  const withoutCounts = (text: string) => text.replace(/\s*\(\d+\)/g, "");
  const withoutDigits = (text: string) =>
    withoutCounts(text)
      .replace(/\s*[\d.,]*\d\s*/g, " ")
      .trim();
  const isAlike: Likeness = (aspect, was, is) => {
    if (was === is) return true;
    // A value that was entered may be counted or summed up anywhere. A click changes no other control's number.
    const isRecount = doings.entered.length > 0 && withoutDigits(was) === withoutDigits(is);
    if (aspect === "name") return isRecount;
    if (aspect === "row")
      return doings.touchedRow || (isRecount && planned.step.gesture !== Gesture.CHECK);
    const showsEntry = doings.entered.some(
      (text) => essenceOf(text).length > 3 && essenceOf(is).endsWith(essenceOf(text)),
    );
    return withoutCounts(was) === withoutCounts(is) || showsEntry;
  };
  return [
    ...controlDifferences(planned.step, now.step, isAlike),
    ...changedFields(planned.fields, now.fields)
      .filter((change) => !isOwnEffect(change, now.live, doings))
      .map(describeFieldChange),
  ];
}

/** The visible fields that the steps have changed without naming them, which the result must mention. */
export function sideEffects(planned: StepView, now: StepView, { touchedKeys }: Doings): string[] {
  return changedFields(planned.fields, now.fields)
    .filter(
      ({ key, is }) => is?.kind === FieldKind.VISIBLE && is.value && !touchedKeys.includes(key),
    )
    .map(describeFieldChange);
}

type Likeness = (aspect: "name" | "row" | "heading", was: string, is: string) => boolean;

function controlDifferences(planned: PlanStep, now: PlanStep, isAlike: Likeness): string[] {
  const [was, is] = [planned.control, now.control];
  if (!was || !is) return ["a control has gone"];
  const name = nameControl(was);
  const [wasUnder, isUnder] = [was.headings.join(" › "), is.headings.join(" › ")];
  const target = ({ sends }: PlanStep) => (sends ? `${sends.method} ${sends.url}` : "none");
  const sendsAlike =
    planned.sends && now.sends
      ? equals(DestinationSchema, planned.sends, now.sends)
      : planned.sends === now.sends;
  const checks: [boolean, string][] = [
    [
      was.role === is.role && isAlike("name", was.name, is.name),
      `${name} is now ${nameControl(is)}`,
    ],
    [isAlike("row", was.row, is.row), changed(`the row of ${name}`, was.row, is.row)],
    // A control that stood under no heading was not allowed because of one.
    [!wasUnder || isAlike("heading", wasUnder, isUnder), changed("the heading", wasUnder, isUnder)],
    [planned.fieldKey === now.fieldKey, `${name} now stands for another field or value`],
    [was.leadsTo === is.leadsTo, changed(`the address of ${name}`, was.leadsTo, is.leadsTo)],
    [
      sendsAlike,
      target(planned) === target(now)
        ? `${name} now sends another value of its own`
        : changed("the form's destination", target(planned), target(now)),
    ],
    [now.sensitivity !== Sensitivity.SECRET, `${name} now takes a secret`],
    [
      planned.sensitivity !== Sensitivity.ROUTINE || now.sensitivity === Sensitivity.ROUTINE,
      `${name} is no longer routine`,
    ],
  ];
  return checks.flatMap(([holds, difference]) => (holds ? [] : difference));
}

interface FieldChange {
  key: string;
  was?: FormField;
  is?: FormField;
}

export function changedFields(planned: FormField[], now: FormField[]): FieldChange[] {
  const byKey = (fields: FormField[]) => new Map(fields.map((field) => [field.key, field]));
  const [before, after] = [byKey(planned), byKey(now)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((key) => ({ key, was: before.get(key), is: after.get(key) }))
    .filter(({ was, is }) => (was ?? is)?.kind !== FieldKind.TOKEN)
    .filter(
      ({ was, is }) =>
        was?.digest !== is?.digest || (was?.kind === FieldKind.VISIBLE && was.label !== is?.label),
    );
}

function isOwnEffect({ key, was, is }: FieldChange, live: LiveField[], doings: Doings): boolean {
  if (
    !was ||
    isUnset(was.digest) ||
    (was.kind === FieldKind.VISIBLE && !was.value) ||
    doings.touchedKeys.includes(key)
  )
    return true;
  const field = live.find((one) => one.key === key);
  // A step may put a part of the form away, but not the record that the form is about.
  if (!field) return was.kind !== FieldKind.HIDDEN || !namesRecord(was.label);
  if (was.digest === is?.digest) return true;
  if (field.kind === "hidden") {
    if (field.besideKeys.some((one) => doings.touchedKeys.includes(one))) return true;
    return !namesRecord(field.name) && (mayBeToken(field) || mirrors(field.value, doings.entered));
  }
  const isChoiceGone = field.choices !== undefined && !field.choices.includes(was.value);
  return field.isReadOnly || isChoiceGone || mirrors(field.value, doings.entered);
}

function describeFieldChange({ was, is }: FieldChange): string {
  const isHidden = (was ?? is)?.kind === FieldKind.HIDDEN;
  const name = `the ${isHidden ? "hidden " : ""}field ${quote((was ?? is)?.label)}`;
  if (!was) return isHidden ? `${name} is new` : `${name} is new, with ${excerpt(is?.value ?? "")}`;
  if (!is) return `${name} is gone or no longer set`;
  if (was.digest === is.digest) return `${name} is now called ${quote(is.label)}`;
  return isHidden ? `${name} has another value` : changed(name, was.value, is.value);
}

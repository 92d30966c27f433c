import { create } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import {
  type BrowserAction,
  BrowserActionSchema,
  FieldKind,
  type FormField,
  FormFieldSchema,
  Gesture,
  type PlanStep,
  PlanStepSchema,
  Sensitivity,
} from "#proto/errand/approval/v1/action";
import { fillsField, otherFieldsOf, quote, summariseMove } from "#wording/describe-plan";
import { shorten } from "#wording/shorten";
import { attachmentOf } from "../files/attachments.ts";
import { fingerprintOf } from "../hash.ts";
import type { LiveField, Surroundings } from "../in-page/acting/surroundings.ts";
import type { Lease } from "../leases/lease.ts";
import { effects, type LinkBook, linkBookOf } from "../links/link-book.ts";
import { createSecretMask, createTextScreen } from "../links/screen.ts";
import { classify, type Move } from "./classify.ts";
import { digestOf, isToken } from "./fields.ts";
import { type At, askPage, type Control } from "./find-control.ts";
import { hindered, unhindered } from "./refusals.ts";

/** A move, with its control and all that stands around it, as they are on the live page. */
export interface LiveStep extends Surroundings {
  move: Move;
  control: Control;
}

const maxValueLength = 2000;

export async function lookAround(at: At, control: Control, move: Move): Promise<LiveStep> {
  const around = await askPage(at, () => control.world.call("surroundingsOf", control.id));
  if (!around) throw hindered("gone");
  return { move, control, ...unhindered(around) };
}

/** What consent is asked about. An approval binds every field, so each must outlast a reload. */
export function describeAction(lease: Lease, account: string, live: LiveStep[]): BrowserAction {
  const { site } = lease;
  const book = linkBookOf(lease);
  const forms = [...new Map(live.flatMap(({ form }) => (form ? [[form.id, form]] : []))).values()];
  const steps = live.map((one) => ({
    ...describeStep(lease, one),
    form: one.form && forms.findIndex(({ id }) => id === one.form?.id),
  }));
  const { control, move } = assertDefined(live[0]);
  const isLoneClick = live.length === 1 && move.gesture === Gesture.CLICK;
  return withSummary(
    create(BrowserActionSchema, {
      profileId: site.id,
      generation: site.generation,
      siteName: site.name,
      account: site.account || account,
      url: book.pageUrl(control.facts.url),
      steps,
      forms: forms.map(({ fields }) => ({ fields: describeFields(book, fields) })),
      followHandle: isLoneClick ? control.facts.follow?.handle.toLowerCase() : undefined,
    }),
  );
}

export function describeStep(lease: Lease, live: LiveStep): PlanStep {
  const { move, control, headings, fieldKey } = live;
  const { role, name, state, item, href, identity, twins, hasMethod } = control.facts;
  const book = linkBookOf(lease);
  const screen = createTextScreen(book);
  const effect = href && (book.effectOf(href) ?? (hasMethod ? "method" : undefined));
  // A link that acts is a command, even if it calls itself a tab or the next page.
  const sensitivity = classify(move, effect ? { traits: ["command"] } : control.facts);
  const leadsTo = href && !effect ? book.withoutSecrets(href) : "";
  const context = [
    item && `In ${quote(screen(item))}`,
    effect ? `The link ${effects[effect]}` : leadsTo && `Leads to ${leadsTo}`,
  ];
  const destination = destinationOf(live);
  const file = move.gesture === Gesture.UPLOAD ? attachmentOf(lease, move.value) : undefined;
  return create(PlanStepSchema, {
    gesture: move.gesture,
    value:
      sensitivity === Sensitivity.SECRET || move.gesture === Gesture.CLICK
        ? ""
        : (file?.name ?? move.value),
    file: file && { size: file.size, sha256: file.sha256 },
    control: {
      role,
      name: screen(name),
      context: context.filter(Boolean).join(". "),
      fingerprint: fingerprintOf(JSON.stringify([identity, twins, state])),
      row: screen(item),
      headings: headings.map(screen),
      state,
      leadsTo,
    },
    sensitivity,
    fieldKey,
    formAddress: destination ? "" : book.withoutSecrets(live.formAddress ?? ""),
    sends: destination && {
      method: destination.method,
      url: book.withoutSecrets(destination.url),
      // A button's value is often just its label, which a step may change.
      buttonDigest: digestOf(JSON.stringify(destination.button.filter((part) => part !== name))),
    },
  });
}

/** Where a step would send its form, if it sends one. */
export function destinationOf({ move: { gesture, value }, onClick, onEnter }: LiveStep) {
  if (gesture === Gesture.CLICK) return onClick;
  return gesture === Gesture.PRESS && value === "Enter" ? onEnter : undefined;
}

/** An unchecked box is left out, as it is from what the form sends. */
export function describeFields(book: LinkBook, fields: LiveField[]): FormField[] {
  // The owner must see all that a form would send, addresses included.
  const mask = createSecretMask(book);
  const describe = (field: LiveField) => {
    const { key, kind, value, sent } = field;
    const label = mask(field.label);
    if (kind === "secret") return { key, label, kind: FieldKind.SECRET };
    if (kind === "hidden" && isToken(field, book.secrets))
      return { key, label, kind: FieldKind.TOKEN };
    // Behind a choice's label stands the value that is sent. An address to return to may hold a token.
    const whole = sent?.join() || value;
    const bound = /^(https?:\/)?\/\S*$/.test(whole) ? book.withoutSecrets(whole) : whole;
    if (kind === "hidden") return { key, label, kind: FieldKind.HIDDEN, digest: digestOf(bound) };
    const shown = shorten(mask(value), maxValueLength);
    return { key, label, kind: FieldKind.VISIBLE, value: shown, digest: digestOf(bound) };
  };
  return fields
    .filter(({ isOff }) => !isOff)
    .map((field) => create(FormFieldSchema, describe(field)));
}

/** Sets the fields that speak of the plan as one action. A client that knows no steps still shows all of it. */
export function withSummary(action: BrowserAction): BrowserAction {
  const { steps } = action;
  const { gesture, value, control, sends, form } = assertDefined(steps.at(-1));
  const { shown, hidden } = otherFieldsOf(action, steps.length - 1);
  const fields = [...shown, ...hidden.map((name) => `${name} (hidden)`)].join(", ");
  const sending = sends ? `sends ${sends.method} ${sends.url} with` : "has";
  const fills = steps.some((step) => step.form === form && fillsField(step));
  const context = [
    steps.length > 1 && `First: ${steps.slice(0, -1).map(summariseInPlace).join("; ")}`,
    control?.context,
    (sends || fields) &&
      `Its form ${sending} ${fills ? "what is entered and " : ""}${fields || "no other fields"}`,
    ...steps.map(({ confirm }) => confirm !== undefined && `Answers OK to ${quote(confirm)}`),
  ];
  const sensitivities = steps.map((step) => step.sensitivity);
  return {
    ...action,
    gesture,
    value,
    control: { ...assertDefined(control), context: context.filter(Boolean).join(". ") },
    sensitivity: Math.max(...sensitivities),
  };
}

function summariseInPlace(step: PlanStep): string {
  return summariseMove(step) + (step.control?.row ? ` in ${quote(step.control.row)}` : "");
}

import { type ReactNode, useEffect, useRef } from "react";
import { fieldProblemsOf } from "#api/field-problems";
import { failureOf, type Reason } from "#api/refusal";
import { nameOfField } from "./owner-words.ts";
import { Explanation } from "./problem.tsx";

/** By each field's name in the request. A value is for an input's `error`. */
export type FieldErrors = Partial<Record<string, ReactNode>>;

/** The field that a reason is about, in any form that has such a field. */
const fieldOfReason: Partial<Record<string, string>> = {
  NAME_TAKEN: "name",
  CREDENTIAL_IN_INSTRUCTION: "instruction",
  CRON_INVALID: "cadence",
  CADENCE_NEVER_FIRES: "cadence",
  TIME_ZONE_INVALID: "cadence",
  OUTPUT_SCHEMA_INVALID: "outputSchema",
  SELECTOR_INVALID: "itemSelector",
  COOKIE_FILE_INVALID: "file",
  PATH_OUTSIDE_PROJECT: "path",
  FILE_UNUSABLE: "path",
  ADDRESS_NOT_ALLOWED: "url",
  ENDPOINT_NOT_ALLOWED: "url",
  PROFILE_NOT_FOUND: "sites",
  PROFILE_NOT_READY: "sites",
  SIGN_IN_NEEDED: "sites",
  PROJECT_NOT_FOUND: "project",
  MODEL_UNAVAILABLE: "model",
  CHANNEL_NOT_FOUND: "channels",
} satisfies Partial<Record<Reason, string>>;

/**
 * Shares a mutation's error out among a form's `fields`, as `errors`. It stays in `error` if it is
 * about anything else, so that the form can show it above its buttons.
 */
export function placeErrors(
  { isPending, error }: { isPending: boolean; error: unknown },
  fields: string[],
): { isPending: boolean; error: unknown; errors: FieldErrors } {
  const problems = error ? problemsOf(error) : [];
  if (!problems.every(({ field }) => fields.includes(field)))
    return { isPending, error, errors: {} };
  const entries = problems.map(({ field, message }) => [
    field,
    <FieldError key={field} message={message} />,
  ]);
  return { isPending, error: undefined, errors: Object.fromEntries(entries) };
}

function problemsOf(error: unknown): { field: string; message: string }[] {
  const { reason, message } = failureOf(error);
  const named = fieldProblemsOf(error).map(({ field, description }) => ({
    field: nameOfField(field),
    message: description,
  }));
  return named.length > 0 ? named : [{ field: fieldOfReason[reason] ?? "", message }];
}

/** The first in a form takes the focus to its field, which may be far from the button that was pressed. */
function FieldError({ message }: { message: string }) {
  const ref = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    const first = ref.current?.closest("form")?.querySelector("[data-field-error]");
    const field = first?.closest(".mantine-InputWrapper-root");
    field?.querySelector<HTMLElement>("input, textarea, select")?.focus();
  }, []);
  return (
    <span ref={ref} role="alert" data-field-error>
      <Explanation message={message} inline />
    </span>
  );
}

import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import type { ReactNode } from "react";
import { failureOf } from "#api/refusal";
import { inConsoleWords } from "../shared/console-words.ts";

/** What every picker takes. A picker holds no state: it shows `value`, and reports a choice. */
export interface PickerProps<Value> {
  value: Value;
  onChange(value: Value): void;
  /** A refusal of the value. */
  error?: ReactNode;
  disabled?: boolean;
  size?: NativeSelectProps["size"];
}

interface ChoiceProps extends PickerProps<string> {
  label: string;
  /** Undefined until the query has answered. */
  options: { value: string; label: string; disabled?: boolean }[] | undefined;
  /** Why the options could not be read. */
  loadError?: unknown;
  /** How to show a saved value that is not among the options. It is never silently replaced. */
  missing?: { label: string; problem: string };
  problem?: string | false;
  note?: string | false;
}

/** The browser's own drop-down, which phones and screen readers know best. */
export function Choice({ options, loadError, missing, problem, note, ...props }: ChoiceProps) {
  const { value, onChange } = props;
  const placeholder = { value, label: loadError ? "Unchanged" : "Loading…" };
  const lost = options?.every((option) => option.value !== value) ? missing : undefined;
  return (
    <NativeSelect
      {...props}
      data={lost ? [{ value, label: lost.label }, ...(options ?? [])] : (options ?? [placeholder])}
      disabled={props.disabled || !options}
      onChange={(event) => onChange(event.currentTarget.value)}
      error={
        props.error ??
        (loadError ? inConsoleWords(failureOf(loadError).message) : (lost?.problem ?? problem))
      }
      description={note}
      inputWrapperOrder={["label", "input", "description", "error"]}
    />
  );
}

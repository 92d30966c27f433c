import { useMutation, useQuery } from "@connectrpc/connect-query";
import { Checkbox, NativeSelect, TextInput } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { type ChangeEvent, useState } from "react";
import { ModelService, type Provider } from "#proto/errand/model/v1/model_service";
import { placeErrors } from "../shared/field-errors.tsx";
import { FormDialog } from "../shared/form-dialog.tsx";

const providers = [
  { value: "anthropic", label: "Anthropic" },
  { value: "openai", label: "OpenAI" },
  { value: "openrouter", label: "OpenRouter" },
  { value: "ollama", label: "Ollama" },
  { value: "other", label: "Another OpenAI-compatible server" },
];

const emptyFields = { name: "", url: "", key: "", workspaceId: "", models: "", replace: false };

export function AddProvider({ onClose }: { onClose(): void }) {
  // With no cache time, the key leaves memory when the dialog closes.
  const add = useMutation(ModelService.method.addProvider, { onSuccess: onClose, gcTime: 0 });
  const existing = useQuery(ModelService.method.listModels, {}).data?.providers ?? [];
  const [provider, setProvider] = useState("anthropic");
  const [fields, setFields] = useSetState(emptyFields);
  const bind = (field: Exclude<keyof typeof fields, "replace">) => ({
    value: fields[field],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setFields({ [field]: target.value }),
  });
  const isOther = provider === "other";
  const isOwnServer = isOther || provider === "ollama";
  const id = isOther ? fields.name.trim().toLowerCase() : provider;
  const earlier = existing.find((one) => one.id === id);
  const submit = () =>
    add.mutate({
      id,
      url: fields.url.trim(),
      key: fields.key.trim(),
      workspaceId: fields.workspaceId.trim(),
      modelIds: [...new Set(fields.models.match(/[^\s,]+/g))],
    });
  const form = placeErrors(add, [
    "key",
    "workspaceId",
    "modelIds",
    ...(isOther ? ["id", "name"] : []),
    ...(isOwnServer ? ["url"] : []),
  ]);
  return (
    <FormDialog
      title="Add a provider"
      action="Add"
      mutation={form}
      onSubmit={submit}
      onClose={onClose}
    >
      <NativeSelect
        label="Provider"
        data-autofocus
        data={providers}
        value={provider}
        onChange={({ target }) => {
          setProvider(target.value);
          // A key that was typed for one provider must never be sent to another.
          setFields(emptyFields);
          if (add.error) add.reset();
        }}
      />
      {isOther && (
        <TextInput
          label="Name"
          description="Lower-case letters, digits and hyphens."
          required
          autoCapitalize="none"
          error={form.errors.id ?? form.errors.name}
          {...bind("name")}
        />
      )}
      {isOwnServer && (
        <TextInput
          label="Address"
          placeholder={
            isOther
              ? "https://models.example.com/v1"
              : `Default: ${earlier?.url ?? "on Errand's machine"}`
          }
          inputMode="url"
          autoCapitalize="none"
          required={isOther}
          error={form.errors.url}
          {...bind("url")}
        />
      )}
      <TextInput
        label="API key"
        description="Stored encrypted, and never shown again."
        type="password"
        autoComplete="off"
        required={!isOwnServer}
        error={form.errors.key}
        {...bind("key")}
      />
      {provider === "anthropic" && (
        <TextInput
          label="Workspace id"
          description="Only for a key that is not scoped to one workspace."
          autoCapitalize="none"
          error={form.errors.workspaceId}
          {...bind("workspaceId")}
        />
      )}
      <TextInput
        label="Models"
        description="Their ids, separated by commas. Leave it empty for Errand to find them."
        autoCapitalize="none"
        error={form.errors.modelIds}
        {...bind("models")}
      />
      {earlier && (
        <Checkbox
          required
          label={`Replace ${id}`}
          description={describeReplacing(earlier, isOwnServer)}
          checked={fields.replace}
          onChange={({ target }) => setFields({ replace: target.checked })}
        />
      )}
    </FormDialog>
  );
}

function describeReplacing({ url, fromEnvironment }: Provider, hasAddress: boolean): string {
  if (fromEnvironment)
    return "The operator set a provider of this name. Yours takes its place, with your key.";
  const elsewhere = hasAddress
    ? ` At another address than ${url}, it keeps neither key nor models.`
    : "";
  return `You have a provider of this name. A new key replaces its key, and models that you name join its own.${elsewhere}`;
}

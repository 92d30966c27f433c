import { SimpleGrid } from "@mantine/core";
import { modelName, splitModelName } from "#api/model-name";
import type { Conversation, Selection } from "#proto/errand/conversation/v1/conversation_service";
import { ModePicker } from "../pickers/mode-picker.tsx";
import { ModelPicker } from "../pickers/model-picker.tsx";
import { ProjectPicker } from "../pickers/project-picker.tsx";
import { SitePicker } from "../pickers/site-picker.tsx";
import { modeLabels } from "../shared/mode-labels.ts";
import { useSites } from "../sites/use-sites.ts";

/** What a conversation's next run is started with. */
export type Settings = Required<Omit<Selection, "$typeName" | "$unknown" | "site">>;

export function settingsOf(conversation: Conversation): Settings {
  const { providerId, modelId, permissionMode, thinkingLevel } = conversation;
  return {
    sites: conversation.browserProfileIds,
    project: conversation.workspacePath ?? "",
    model: providerId && modelId ? modelName({ providerId, modelId }) : "",
    permissionMode,
    thinkingLevel,
  };
}

/** An empty list looks like an absent one, so "no website" is said with the field for one site. */
export function selectionOf(changes: Partial<Settings> | undefined) {
  return changes?.sites?.length === 0 ? { ...changes, site: "" } : changes;
}

export function SettingsSummary({ sites, model, permissionMode }: Settings) {
  const known = useSites().data;
  const names = sites.map((id) => known?.find((site) => site.id === id)?.name ?? "A website");
  return [
    names.length > 3 ? `${names.length} websites` : names.join(", ") || "No website",
    splitModelName(model).modelId || "Default model",
    modeLabels[permissionMode],
  ].join(" · ");
}

interface SettingsFieldsProps {
  value: Settings;
  onChange(changed: Partial<Settings>): void;
}

export function SettingsFields({ value, onChange }: SettingsFieldsProps) {
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs" p={6}>
      <SitePicker value={value.sites} onChange={(sites) => onChange({ sites })} />
      <ProjectPicker value={value.project} onChange={(project) => onChange({ project })} />
      <ModelPicker
        value={value}
        // An unavailable model that is left alone is not sent, and so is not refused.
        onChange={({ model, thinkingLevel }) =>
          onChange(model === value.model ? { thinkingLevel } : { model })
        }
      />
      <ModePicker
        value={value.permissionMode}
        onChange={(permissionMode) => onChange({ permissionMode })}
      />
    </SimpleGrid>
  );
}

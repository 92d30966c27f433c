import { useQuery } from "@connectrpc/connect-query";
import { ChannelService } from "#proto/errand/channel/v1/channel_service";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import type { TaskDefinition } from "#proto/errand/task/v1/task";
import { defaultText, fieldText, mapPlainFields } from "#tasks/field-text";
import { type PlainField, taskFields } from "#tasks/task-fields";
import { describeCadence } from "#wording/task-words";
import { followLabel, useDefaultMode } from "../pickers/mode-picker.tsx";
import { useProjects } from "../pickers/use-projects.ts";
import { modeLabels } from "../shared/mode-labels.ts";
import { scopeLabels } from "../shared/scope-labels.ts";
import { useSites } from "../sites/use-sites.ts";
import { type Field, toDraft } from "./form/draft.ts";

export const fieldLabels: Record<Field, string> = {
  name: "Name",
  instruction: taskFields.instruction.label,
  timing: "Runs",
  sites: taskFields.sites.label,
  project: taskFields.project.label,
  scopes: taskFields.scopes.label,
  mode: taskFields.mode.label,
  model: taskFields.model.label,
  channels: taskFields.channels.label,
  ...mapPlainFields(({ label }) => label),
};

function plainWords(field: PlainField, given: string | undefined): string {
  const text =
    given ?? (field.section === "limits" || field.section === "output" ? "" : defaultText(field));
  return field.choices?.[text] ?? text;
}

/** Puts each field of a definition in words. A limit that is left at its default is empty. */
export function useFieldWords() {
  const sites = useSites().data;
  const projects = useProjects().data;
  const channels = useQuery(ChannelService.method.listChannels, {}).data?.channels;
  const defaultMode = useDefaultMode();
  const siteName = (id: string) =>
    sites ? (sites.find((site) => site.id === id)?.name ?? "A removed site") : "…";
  const channelName = (id: string) =>
    channels ? (channels.find((channel) => channel.id === id)?.name ?? "a removed channel") : "…";
  const projectName = (path: string) =>
    projects?.find(({ workspacePath }) => workspacePath === path)?.name ?? path;

  return (definition: TaskDefinition): Record<Field, string> => {
    const draft = toDraft(definition, "UTC");
    return {
      ...draft,
      timing: describeCadence(definition.cadence),
      sites: draft.sites.map(siteName).join(", ") || "None",
      project: draft.project ? projectName(draft.project) : "None",
      scopes: draft.scopes.map((one) => scopeLabels.get(one) ?? one).join("\n") || "Only answer",
      mode:
        draft.mode || definition.cadence
          ? modeLabels[draft.mode || PermissionMode.ASK]
          : followLabel(defaultMode),
      model: draft.model || "The default",
      ...mapPlainFields((field) => plainWords(field, fieldText(definition, field))),
      channels: draft.channels
        ? draft.channels.map(channelName).join(", ") || "The inbox only"
        : "Every channel",
    };
  };
}

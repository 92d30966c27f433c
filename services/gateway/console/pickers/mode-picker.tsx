import { useQuery } from "@connectrpc/connect-query";
import { Alert, Stack } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { ApprovalService } from "#proto/errand/approval/v1/approval_service";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { autoModeWarning } from "#wording/run-words";
import { modeLabels } from "../shared/mode-labels.ts";
import { Choice, type PickerProps } from "./choice.tsx";

const offered = [PermissionMode.ASK, PermissionMode.ACCEPT_EDITS, PermissionMode.AUTO];

const notes: Partial<Record<PermissionMode, string>> = {
  [PermissionMode.ASK]: "Reads freely, and asks before anything else.",
  [PermissionMode.ACCEPT_EDITS]: "Also writes and edits project files without asking.",
};

/** The owner's default mode. Unspecified until it has been read. */
export function useDefaultMode(): PermissionMode {
  const { data } = useQuery(ApprovalService.method.getDefaultMode, {});
  return data?.mode ?? PermissionMode.UNSPECIFIED;
}

export const followLabel = (byDefault: PermissionMode) =>
  byDefault ? `Follow the default (${modeLabels[byDefault]})` : "Follow the default";

interface ModePickerProps extends PickerProps<PermissionMode> {
  /** Offers to follow this default. Without it, an unspecified mode is listed only while it is the value. */
  byDefault?: PermissionMode;
}

export function ModePicker({ value, onChange, byDefault, ...field }: ModePickerProps) {
  const mayFollow = byDefault !== undefined;
  const modes = mayFollow || !value ? [PermissionMode.UNSPECIFIED, ...offered] : offered;
  const labelOf = (mode: PermissionMode) =>
    mayFollow && !mode ? followLabel(byDefault) : modeLabels[mode];
  const inForce = value || (byDefault ?? value);
  return (
    <Stack gap="xs">
      <Choice
        {...field}
        label="Permissions"
        value={String(value)}
        onChange={(mode) => onChange(Number(mode))}
        options={modes.map((mode) => ({ value: String(mode), label: labelOf(mode) }))}
        note={notes[inForce]}
      />
      {inForce === PermissionMode.AUTO && (
        <Alert color="yellow" p="xs" icon={<TriangleAlert />}>
          {autoModeWarning}
        </Alert>
      )}
    </Stack>
  );
}

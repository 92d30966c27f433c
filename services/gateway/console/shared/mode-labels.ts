import { PermissionMode } from "#proto/errand/common/v1/execution";

export const modeLabels: Record<PermissionMode, string> = {
  [PermissionMode.UNSPECIFIED]: "The default",
  [PermissionMode.ASK]: "Ask",
  [PermissionMode.ACCEPT_EDITS]: "Accept edits",
  [PermissionMode.AUTO]: "Auto",
};

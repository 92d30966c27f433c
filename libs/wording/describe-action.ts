import { toWord } from "#api/enum-words";
import {
  type Action,
  type FileChange,
  type TaskChange,
  TaskVerb,
  TaskVerbSchema,
} from "#proto/errand/approval/v1/action";
import type { Approval } from "#proto/errand/approval/v1/approval_service";
import { PermissionModeSchema } from "#proto/errand/common/v1/execution";
import type { TaskDefinition } from "#proto/errand/task/v1/task";
import { siteIdsOf } from "#tasks/sites";
import { factsOfPlan, quote, summarisePlan } from "./describe-plan.ts";
import { describeCadence } from "./task-words.ts";

/** An action in one line. */
export function summariseAction({ tool, detail }: Action): string {
  switch (detail.case) {
    case "file":
      return summariseFileChange(tool, detail.value);
    case "browser":
      return summarisePlan(detail.value);
    case "task":
      return summariseTaskChange(detail.value);
    case "load":
      return `read ${quote(detail.value.url)} on ${detail.value.siteName}`;
    default:
      return `use ${tool}`;
  }
}

function summariseFileChange(tool: string, { path, append }: FileChange): string {
  if (tool === "delete_file") return `delete ${quote(path)}`;
  if (tool === "save_file") return `save a file from the site to ${quote(path || "./")}`;
  if (tool === "edit_file") return `edit ${quote(path)}`;
  return append ? `append to ${quote(path)}` : `write ${quote(path)}, replacing whatever it holds`;
}

function summariseTaskChange({ verb, before, after }: TaskChange): string {
  return `${toWord(TaskVerbSchema, verb)} the task ${quote((verb === TaskVerb.CREATE ? after : before)?.name)}`;
}

/** Labelled facts, shown beside the summary. One with no value is left out. */
export type Facts = Record<string, string | undefined>;

export function factsOfAction({ tool, detail }: Action): Facts {
  switch (detail.case) {
    case "file": {
      const { workspacePath, oldText, text } = detail.value;
      if (tool === "save_file") return { Project: workspacePath, File: text };
      return {
        Project: workspacePath,
        Replace: oldText,
        [oldText ? "With" : "Text"]: tool === "delete_file" ? "" : text || "(nothing)",
      };
    }
    case "browser":
      return factsOfPlan(detail.value);
    case "task":
      return factsOfTaskChange(detail.value);
    case "load":
      return { Account: detail.value.account };
    default:
      return {};
  }
}

export const whyLoadAsks =
  "The run has read another source, and this address could carry some of that out.";

export function factsOfApproval({ action, sites }: Approval): Facts {
  const facts = action ? factsOfAction(action) : {};
  if (action?.detail.case === "load") facts.Why = whyLoadAsks;
  const lines = sites.map(({ name, url, account }) =>
    [name, url, account].filter(Boolean).join(" · "),
  );
  return lines.length > 0 ? { ...facts, Site: lines.join("\n") } : facts;
}

/** What differs, old beside new, and then the authority that the task has or keeps. */
function factsOfTaskChange({ before, after }: TaskChange): Facts {
  const contentOf = ({ name, instruction, cadence }: TaskDefinition): Facts => ({
    name,
    instruction,
    timing: describeCadence(cadence),
  });
  const old = before && contentOf(before);
  const facts: Facts = {};
  for (const [field, value] of Object.entries(after ? contentOf(after) : {})) {
    if (old?.[field] !== value)
      Object.assign(facts, { [`Old ${field}`]: old?.[field], [`New ${field}`]: value });
  }
  const task = after ?? before;
  return {
    ...facts,
    Site: (task && siteIdsOf(task).join("\n")) || "none",
    Project: task?.workspacePath,
    Scopes: task?.requestedScopes.join(", ") || "none",
    Model: task?.modelId ? `${task.providerId}/${task.modelId}` : "the default",
    Mode: toWord(PermissionModeSchema, task?.permissionMode ?? 0).replace(
      "unspecified",
      "the default",
    ),
  };
}

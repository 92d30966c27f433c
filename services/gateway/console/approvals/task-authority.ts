import { PermissionMode } from "#proto/errand/common/v1/execution";
import type { Site } from "#proto/errand/site/v1/site_service";
import type { TaskDefinition } from "#proto/errand/task/v1/task";
import { siteIdsOf } from "#tasks/sites";
import { modeLabels } from "../shared/mode-labels.ts";
import { describeScopes } from "../shared/scope-labels.ts";

const inList = (parts: string[]) => new Intl.ListFormat("en").format(parts);

function describeSite(site: Site | undefined): string {
  if (!site) return "a site that has been removed";
  return `${site.name} (${site.url})${site.account && ` as ${site.account}`}`;
}

/** A task's sites and accounts, project, scopes, mode and model, in sentences. */
export function describeAuthority(task: TaskDefinition, known: Site[]): string {
  const { workspacePath, requestedScopes, permissionMode, cadence, providerId, modelId } = task;
  const sites = siteIdsOf(task).map((pin) => describeSite(known.find(({ id }) => id === pin)));
  // Only a manual task with no mode of its own follows the owner's default.
  const mode = permissionMode || (cadence && PermissionMode.ASK);
  const model = modelId ? `${providerId}/${modelId}` : "your default model";
  return [
    `It uses ${inList(sites) || "no website"}.`,
    workspacePath && `Its project is at ${workspacePath}.`,
    describeScopes(requestedScopes),
    `It runs in ${mode ? modeLabels[mode] : "your default"} mode, with ${model}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

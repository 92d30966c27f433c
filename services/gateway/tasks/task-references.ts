import type { CallOptions } from "@connectrpc/connect";
import { assertDefined } from "#api/assert-defined";
import type { ErrandClient } from "#api/client";
import { nextStep } from "#api/next-step";
import { refusal, tolerate } from "#api/refusal";
import type { TaskDefinition } from "#proto/errand/task/v1/task";
import type { CreateTaskRequest } from "#proto/errand/task/v1/task_service";
import { pinSites, requestedSites, siteIdsOf } from "#tasks/sites";
import { changedFields } from "#tasks/task-changes";
import { findReadySiteIds } from "../sign-in/ready-site.ts";

/** The owner's current project and default model, as far as a new task leaves them open. */
export async function findDefaults(
  { models, projects }: ErrandClient,
  options: CallOptions,
  { definition, skipDefaults: skip }: Pick<CreateTaskRequest, "definition" | "skipDefaults">,
) {
  const [defaults, current] = await Promise.all([
    definition?.modelId || skip?.model ? undefined : models.getDefaults({}, options),
    definition?.workspacePath || skip?.project ? undefined : projects.getProject({}, options),
  ]);
  return {
    projectPath: current?.project?.workspacePath,
    providerId: defaults?.model?.providerId,
    modelId: defaults?.model?.modelId,
  };
}

/**
 * Refuses a site, project or model that the caller cannot use, and gives the definition with ids and
 * a path in the place of names. A saved project or model may stay.
 */
export async function resolveReferences(
  api: ErrandClient,
  options: CallOptions,
  sent: TaskDefinition,
  current?: TaskDefinition,
): Promise<TaskDefinition> {
  const references = requestedSites(sent, current);
  const isUnchanged =
    current && changedFields(current, { ...sent, ...pinSites(references) }).length === 0;
  if (isUnchanged) return sent;
  const ids = await findReadySiteIds(api, references, current ? siteIdsOf(current) : [], options);
  const project = sent.workspacePath;
  const workspacePath =
    project && project !== current?.workspacePath
      ? assertDefined((await api.projects.getProject({ project }, options)).project).workspacePath
      : project;
  await checkModelAndChannels(api, options, sent, current);
  return { ...sent, browserProfileId: undefined, browserProfileIds: ids, workspacePath };
}

async function checkModelAndChannels(
  { models, channels }: ErrandClient,
  options: CallOptions,
  definition: TaskDefinition,
  current: TaskDefinition | undefined,
): Promise<void> {
  const { providerId, modelId } = definition;
  if (modelId && (providerId !== current?.providerId || modelId !== current?.modelId)) {
    await models.getModel({ model: `${providerId}/${modelId}` }, options);
  }
  const added = definition.channels?.ids.filter((id) => !current?.channels?.ids.includes(id));
  if (added?.length) {
    const owned = (await channels.listChannels({}, options)).channels.map(({ id }) => id);
    const missing = added.find((id) => !owned.includes(id.toLowerCase()));
    if (missing) {
      throw refusal(
        "CHANNEL_NOT_FOUND",
        `There is no channel ${missing}.`,
        nextStep("LIST_CHANNELS"),
      );
    }
  }
}

export async function checkProjectRemains(
  { projects }: ErrandClient,
  options: CallOptions,
  { name, workspacePath: project }: TaskDefinition,
): Promise<void> {
  if (!project) return;
  if (await projects.getProject({ project }, options).catch(tolerate("PROJECT_NOT_FOUND"))) return;
  throw refusal(
    "PROJECT_NOT_FOUND",
    `The project of ${name}, at ${project}, was removed. Add it again, or edit the task's project.`,
  );
}

import { createClient, type ServiceImpl, type Transport } from "@connectrpc/connect";
import { assertDefined } from "#api/assert-defined";
import { createErrandClient } from "#api/client";
import { refusal } from "#api/refusal";
import { holds } from "#policy/scopes";
import { TaskAdmissionService } from "#proto/errand/scheduler/v1/task_admission_service";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { isUuid } from "#runtime/database/id-or-name";
import { callerOf, onBehalfOf } from "#runtime/rpc/caller";
import { relay } from "../api/relay.ts";
import { applyTasks } from "./apply-tasks.ts";
import { checkProjectRemains, findDefaults, resolveReferences } from "./task-references.ts";

/**
 * The scheduler decides who may change a task, but has no route to sites, projects or models, so
 * what a task refers to is checked here. A check can contact a site and its refusal tells what
 * exists, so each save is first put to the scheduler as a dry run.
 */
export function createTaskApi(backends: Transport): ServiceImpl<typeof TaskService> {
  const client = createErrandClient(backends);
  const admission = createClient(TaskAdmissionService, backends);
  const { tasks } = client;

  return {
    ...relay(TaskService, backends),

    async createTask(request, context) {
      const options = onBehalfOf(context);
      const tried = await tasks.createTask({ ...request, dryRun: true }, options);
      if (tried.replayed) return tried;
      const [defaults, resolved] = await Promise.all([
        findDefaults(client, options, request),
        resolveReferences(client, options, assertDefined(request.definition)),
      ]);
      return assertDefined(
        (await admission.admitTask({ request, defaults, resolved }, options)).created,
      );
    },

    async updateTask(request, context) {
      const options = onBehalfOf(context);
      const { id } = assertDefined(
        (await tasks.updateTask({ ...request, dryRun: true }, options)).task,
      );
      // If another edit comes between, the save below is refused for its stale revision.
      const { definition } = assertDefined((await tasks.getTask({ task: id }, options)).task);
      const resolved = await resolveReferences(
        client,
        options,
        assertDefined(request.definition),
        definition,
      );
      return tasks.updateTask({ ...request, task: id, definition: resolved }, options);
    },

    applyTasks: (requests, context) => applyTasks(client, admission, requests, context),

    async listTasks(request, context) {
      const options = onBehalfOf(context);
      const site = request.browserProfileId;
      // An id is not looked up, since a task may still pin a site that was removed.
      if (!site || isUuid(site)) return tasks.listTasks(request, options);
      if (!holds(callerOf(context), "browser.profile.read")) {
        throw refusal(
          "SCOPE_MISSING",
          "To give a site by name, your token needs browser.profile.read.",
        );
      }
      const { id } = assertDefined((await client.sites.getSite({ site }, options)).site);
      return tasks.listTasks({ ...request, browserProfileId: id }, options);
    },

    async resumeTask({ task, expectedRevision }, context) {
      const options = onBehalfOf(context);
      const { id, revision, definition } = assertDefined(
        (await tasks.getTask({ task }, options)).task,
      );
      await checkProjectRemains(client, options, assertDefined(definition));
      return tasks.resumeTask(
        { task: id, expectedRevision: expectedRevision ?? revision },
        options,
      );
    },
  };
}

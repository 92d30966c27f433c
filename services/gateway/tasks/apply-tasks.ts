import type { CallOptions, Client, HandlerContext } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";
import { assertDefined } from "#api/assert-defined";
import type { ErrandClient } from "#api/client";
import { mapInBatches, rememberLookUps } from "#api/look-ups";
import type {
  AdmitTasksResponse,
  TaskAdmissionService,
} from "#proto/errand/scheduler/v1/task_admission_service";
import type { ApplyTasksRequest } from "#proto/errand/task/v1/task_service";
import { onBehalfOf } from "#runtime/rpc/caller";
import { blameTask, receiveTasks } from "#tasks/apply-call";
import { checkProjectRemains, findDefaults, resolveReferences } from "./task-references.ts";

/** Takes the steps of a single save for all the tasks together: a dry run, their references, the save. */
export async function applyTasks(
  client: ErrandClient,
  admission: Client<typeof TaskAdmissionService>,
  stream: AsyncIterable<ApplyTasksRequest>,
  context: HandlerContext,
) {
  const requests = await receiveTasks(stream, (request) => request);
  const options = onBehalfOf(context);
  async function admit(entries: { request: ApplyTasksRequest }[]) {
    const results: AdmitTasksResponse[] = [];
    for await (const result of admission.admitTasks(createAsyncIterable(entries), options))
      results.push(result);
    return results;
  }

  let results = await admit(requests.map((request) => ({ request: { ...request, dryRun: true } })));
  if (results.some(changesSomething)) {
    const api = rememberLookUps(client);
    const entries = await mapInBatches(requests, (request, index) =>
      resolveEntry(api, options, request, assertDefined(results[index])).catch((error) =>
        Promise.reject(blameTask(index, error)),
      ),
    );
    // If another edit has come between, this is refused for its stale revision.
    results = await admit(entries);
  }
  return { tasks: results.map(({ applied }) => assertDefined(applied)) };
}

function changesSomething({ applied }: AdmitTasksResponse): boolean {
  return Boolean(applied?.created || applied?.changes.length);
}

async function resolveEntry(
  api: ErrandClient,
  options: CallOptions,
  request: ApplyTasksRequest,
  { applied, previous }: AdmitTasksResponse,
) {
  const sent = assertDefined(request.definition);
  const isKept = request.existing && request.existing.revision === applied?.task?.revision;
  const [defaults, definition] = await Promise.all([
    request.existing ? undefined : findDefaults(api, options, request),
    isKept ? sent : resolveReferences(api, options, sent, previous),
  ]);
  if (request.paused === false) await checkProjectRemains(api, options, definition);
  return { request: { ...request, definition }, defaults };
}

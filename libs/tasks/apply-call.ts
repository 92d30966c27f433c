// What the command line, the gateway and the scheduler share of ApplyTasks.

import { toBinary } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { assertDefined } from "#api/assert-defined";
import { fieldProblemsOf, withFieldProblems } from "#api/field-problems";
import { failureOf, hasReason, refusal, refusalOf } from "#api/refusal";
import { type TaskDefinition, TaskDefinitionSchema } from "#proto/errand/task/v1/task";
import type { ApplyTasksRequest } from "#proto/errand/task/v1/task_service";

const maxMiB = 32;

/** The answer repeats the definitions, and comes after the commit, so it must never be too large to send. */
export const maxAnswerBytes = 8 * maxMiB * 2 ** 20;

/** Returns a function that adds up definitions, and refuses the one that goes past the limit. */
export function createSizeLimit(): (definition: TaskDefinition) => void {
  let bytes = 0;
  return (definition) => {
    bytes += toBinary(TaskDefinitionSchema, definition).length;
    if (bytes <= maxMiB * 2 ** 20) return;
    throw refusal(
      "MESSAGE_TOO_LARGE",
      `The tasks are past the limit of ${maxMiB} MiB together. Apply fewer at once.`,
    );
  };
}

/** Reads a call to its end. Refuses one that is cut off or too large, or has a task twice. */
export async function receiveTasks<Message>(
  stream: AsyncIterable<Message>,
  requestOf: (message: Message) => ApplyTasksRequest,
): Promise<Message[]> {
  const messages: Message[] = [];
  const [ids, names] = [new Set<string>(), new Set<string>()];
  const addSize = createSizeLimit();
  let expected: number | undefined;
  try {
    for await (const message of stream) {
      const { count, existing, definition: sent } = requestOf(message);
      const definition = assertDefined(sent);
      const id = existing?.id.toLowerCase();
      expected ??= count;
      if (count !== expected || messages.length === expected) throw miscounted();
      if (names.has(definition.name) || (id && ids.has(id)))
        throw refusal("INVALID_REQUEST", "An earlier task has this name or id. Give each once.");
      addSize(definition);
      names.add(definition.name);
      if (id) ids.add(id);
      messages.push(message);
    }
  } catch (error) {
    throw blameTask(messages.length, error);
  }
  if (messages.length !== expected) throw miscounted();
  return messages;
}

function miscounted(): Error {
  return refusal("INVALID_REQUEST", "Send one task or more, each with their number as its count.");
}

/** Says of a refusal which task of the call it is about. A fault of Errand's own is about none. */
export function blameTask(index: number, error: unknown): unknown {
  if (!(error instanceof ConnectError) || hasReason(error, "INTERNAL", "SERVICE_UNAVAILABLE"))
    return error;
  const cause = failureOf(error);
  return withFieldProblems(
    refusalOf({ ...cause, message: `Task ${index + 1}: ${cause.message}` }),
    [{ field: `tasks[${index}]`, description: cause.message }],
  );
}

/** The place of the task that a refusal is about, and the cause alone. */
export function blamedTask(error: unknown): { index: number; message: string } | undefined {
  const [problem] = fieldProblemsOf(error);
  const index = /^tasks\[(\d+)\]$/.exec(problem?.field ?? "")?.[1];
  return problem && index ? { index: Number(index), message: problem.description } : undefined;
}

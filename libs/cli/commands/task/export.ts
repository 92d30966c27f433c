import { Document, visit } from "yaml";
import { allPages } from "#api/all-pages";
import { assertDefined } from "#api/assert-defined";
import { TaskState } from "#proto/errand/task/v1/task";
import { isNumeric } from "#tasks/field-text";
import { plainEntries } from "#tasks/task-fields";
import { printable } from "#wording/printable";
import { openClient } from "../../open-client.ts";
import type { Spec } from "./fields.ts";
import { findNames, toSpec } from "./write-spec.ts";

export async function exportTasks(chosen: string[]) {
  const client = openClient();
  const finding =
    chosen.length > 0
      ? Promise.all(chosen.map(async (task) => (await client.tasks.getTask({ task })).task))
      : allPages(
          (page) => client.tasks.listTasks({ page, skipOccurrences: true }),
          ({ tasks }) => tasks,
        ).then((newestFirst) => newestFirst.reverse());
  const [tasks, names] = await Promise.all([finding, findNames(client)]);
  const file = {
    tasks: tasks.map((task) => ({
      ...asWritten(toSpec(assertDefined(task?.definition), names)),
      paused: task?.state === TaskState.PAUSED || undefined,
    })),
  };
  return { json: file, text: toYaml(file) };
}

/** A task with one site is written with `site`, as people write it. */
function asWritten({ name, instruction, sites, ...rest }: Spec): object {
  const named = sites?.length === 1 ? { site: sites[0] } : { sites };
  return { name, instruction, ...named, ...withNumbers(rest) };
}

function withNumbers(spec: Spec): object {
  const numeric = plainEntries.filter(([key, field]) => spec[key] && isNumeric(field));
  return { ...spec, ...Object.fromEntries(numeric.map(([key]) => [key, Number(spec[key])])) };
}

/** Characters that are kept from the terminal are written as escapes, so that they apply back. */
export function toYaml(file: object): string {
  const document = new Document(file);
  visit(document, {
    Scalar(_, node) {
      if (printable(String(node.value)) !== String(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  const escaped = (character: string) =>
    printable(character) || `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(/[\p{Cc}\p{Cf}]/gu, escaped)
    .replace(/\n$/, "");
}

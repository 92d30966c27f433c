// A task's terms are its definition without the name and instruction: all that firing it depends on.
import QuickLRU from "quick-lru";
import type { TaskDefinition } from "#proto/errand/task/v1/task";
import { fragment } from "#runtime/database/sql";
import { readDefinition } from "./revisions.ts";

export const mostTermsKept = 2000;

export const termsOfTask = fragment`(
  select (definition - '{name,instruction}'::text[])::text from revision
  where task_id = task.id and number = task.revision and jsonb_typeof(definition) = 'object')`;

const known = new QuickLRU<string, TaskDefinition | undefined>({ maxSize: mostTermsKept });

export function readTerms(text: string | undefined): TaskDefinition | undefined {
  if (text === undefined) return undefined;
  const terms = known.get(text);
  if (terms) return terms;
  return known.set(text, readDefinition(JSON.parse(text))).get(text);
}

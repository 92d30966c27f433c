// A task's terms are its definition without the name, instruction and site. Many tasks have the same.
import QuickLRU from "quick-lru";
import type { TaskDefinition } from "#proto/errand/task/v1/task";
import { fragment } from "#runtime/database/sql";
import { readDefinition } from "./revisions.ts";

export const mostTermsKept = 2000;

/** Joins `terms` and `"siteId"` to each row of `task`. */
export const withTerms = fragment`left join lateral (
  select (definition - '{name,instruction,browserProfileId}'::text[])::text as terms,
    definition ->> 'browserProfileId' as "siteId"
  from revision
  where task_id = task.id and number = task.revision and jsonb_typeof(definition) = 'object'
  limit 1) as current on true`;

const known = new QuickLRU<string, TaskDefinition | undefined>({ maxSize: mostTermsKept });

export function readTerms(text: string | undefined): TaskDefinition | undefined {
  if (text === undefined) return undefined;
  const terms = known.get(text);
  if (terms) return terms;
  return known.set(text, readDefinition(JSON.parse(text))).get(text);
}

// What a token that is limited to some sites sees here. A task's sites can change, so a task goes by
// its present revision, and each occurrence by the one that it ran under. A project hides a task only if
// a scope opens its files, since a new task copies the current project without one.

import { raw } from "@mikro-orm/core";
import { isSiteLimited, type SiteLimit } from "#policy/site-limit";

export const tasksWithin = (limit: SiteLimit) => revisionWithin(limit, "id");
export const occurrencesWithin = (limit: SiteLimit) => revisionWithin(limit, "task_id");

/** A filter for one query. With no site, `browserProfileId` is null and the comparison fails. */
function revisionWithin(limit: SiteLimit, taskIdColumn: string) {
  if (!isSiteLimited(limit)) return {};
  const sites = JSON.stringify(limit.siteIds);
  const condition = (row: string) => `exists (
    select from revision where task_id = ${row}.${taskIdColumn} and number = ${row}.revision
      and to_jsonb(lower(definition ->> 'browserProfileId')) <@ ?::jsonb
      and coalesce(definition ->> 'browserProfileIds', '[]')::jsonb <@ ?::jsonb
      and (definition ->> 'workspacePath' is null
        or coalesce(definition ->> 'requestedScopes', '') not like '%"project.%'))`;
  return { [raw(condition, [sites, sites])]: [] };
}

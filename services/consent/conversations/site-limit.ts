import { raw } from "@mikro-orm/core";
import { isSiteLimited, type SiteLimit } from "#policy/site-limit";

/**
 * One query's filter for the conversations that a token limited to some sites may see. A conversation
 * can be given other sites, so those that each of its runs had count too. So does a project, for a
 * run that had a scope for its files.
 */
export function conversationsWithin(limit: SiteLimit) {
  if (!isSiteLimited(limit)) return {};
  const sites = JSON.stringify(limit.siteIds);
  const condition = (row: string) => `(
    cardinality(${row}.browser_profile_ids) > 0 and to_jsonb(${row}.browser_profile_ids) <@ ?::jsonb
    and (${row}.workspace_path is null or exists (select from run where conversation_id = ${row}.id))
    and not exists (
      select from run where conversation_id = ${row}.id
        and (seed -> 'browserProfileIds' <@ ?::jsonb and (seed ->> 'workspacePath' is null
          or seed -> 'caller' ->> 'scopes' not like '%"project.%')) is not true))`;
  return { [raw(condition, [sites, sites])]: [] };
}

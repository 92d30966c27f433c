import { raw } from "@mikro-orm/core";
import { isSiteLimited, type SiteLimit } from "#policy/site-limit";
import { toolTable } from "#policy/tool-table";
import { Fragment, fragment } from "#runtime/database/sql";

/** The others, such as a search or the list of tasks, tell of things beyond the run's own sites. */
const toolsWithinSites = Object.entries(toolTable)
  .filter(([, { scope }]) => !scope || scope.startsWith("browser.") || scope === "web.read")
  .map(([name]) => name);

/**
 * Whether a token that is limited to these sites may see a run. A model is shown its conversation's
 * earlier answers, so each run up to this one must have kept to the sites. A message's run may yet
 * call a tool that does not, so it is hidden until it has ended.
 */
export function isRunWithin(siteIds: string[], runId: Fragment): Fragment {
  const keptToSites = fragment`
    earlier.seed -> 'browserProfileIds' <@ ${JSON.stringify(siteIds)}::jsonb
    and (earlier.seed ->> 'workspacePath' is null
      or earlier.seed -> 'caller' ->> 'scopes' not like '%"project.%')
    and not (earlier.interactive and exists (
      select from step where step.run_id = earlier.id
        and not to_jsonb(step.content ->> 'toolName') <@ ${JSON.stringify(toolsWithinSites)}::jsonb))`;
  return fragment`exists (
    select from run as shown
    where shown.id = ${runId} and shown.seed is not null
      and (shown.finished_at is not null or not shown.interactive)
      and not exists (
        select from run as earlier
        where earlier.conversation_id = shown.conversation_id and earlier.created_at <= shown.created_at
          and (${keptToSites}) is not true))`;
}

/** The same as one query's filter, for runs or for notices. A run's own notice has the run's id. */
export function runsWithin(limit: SiteLimit) {
  if (!isSiteLimited(limit)) return {};
  const conditionOn = (row: string) => isRunWithin(limit.siteIds, new Fragment(`${row}.id`, []));
  return { [raw((row) => conditionOn(row).text, conditionOn("").bindings)]: [] };
}

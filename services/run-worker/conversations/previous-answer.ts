import { assertDefined } from "#api/assert-defined";
import { ownerOf } from "#directory/directory";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import { batched } from "#runtime/batched";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";

interface PreviousAnswer {
  answer: string;
  at: Date;
}

/** The latest answer, among the earlier runs of a run's task, that had something to say. */
export type FindPreviousAnswer = (seed: Seed) => Promise<PreviousAnswer | undefined>;

interface Row extends PreviousAnswer {
  runId: string;
  siteIds?: string[];
  workspacePath?: string;
  scopes?: string[];
}

const runsAtOnce = 32;

export function createAnswerFinder(db: Database): FindPreviousAnswer {
  return batched(runsAtOnce, async (seeds: Seed[]) => {
    const rows = await findLatest(db, seeds);
    return seeds.map((seed) =>
      rows.find((row) => row.runId === seed.runId && mayRepeat(row, seed)),
    );
  });
}

function findLatest(db: Database, seeds: Seed[]): Promise<Row[]> {
  const given = seeds.map(({ runId, caller, task }) => ({
    id: runId,
    ...ownerOf(assertDefined(caller)),
    task: assertDefined(task).id,
  }));
  // The conditions are those of the index run_answers_of_task, which PostgreSQL uses only if they match.
  return sql<Row>(db)`
    select given.id as run_id, previous.*
    from json_to_recordset(${JSON.stringify(given)}) as given (id uuid, tenant text, principal text, task text),
    lateral (
      select outcome->>'answer' as answer, coalesce(finished_at, created_at) as at,
        seed->'browserProfileIds' as site_ids, seed->>'workspacePath' as workspace_path,
        seed->'caller'->'scopes' as scopes
      from run
      where seed->'task'->>'id' = given.task and tenant = given.tenant and principal = given.principal
        and not interactive and status = 'succeeded' and outcome->>'answer' <> ''
      order by created_at desc limit 1) as previous`;
}

/** A task that has lost a site, its project or access to that must not repeat what it read there. */
function mayRepeat({ siteIds = [], workspacePath, scopes = [] }: Row, seed: Seed): boolean {
  const opensFiles = (held: string[]) => held.some((scope) => scope.startsWith("project."));
  const keepsAccess = !opensFiles(scopes) || opensFiles(assertDefined(seed.caller).scopes);
  return (
    siteIds.every((id) => seed.browserProfileIds.includes(id)) &&
    (!workspacePath || (workspacePath === seed.workspacePath && keepsAccess))
  );
}

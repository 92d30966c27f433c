import type { Owner } from "#directory/directory";
import type { Database } from "#runtime/database/database";
import { isUuid } from "#runtime/database/id-or-name";
import { sql } from "#runtime/database/sql";

/**
 * Keeps the first digest that is given for each run, and returns those that are kept. Answers are
 * stored by the run-worker, which could rewrite one. It cannot write here.
 */
export async function freezeAnswers(
  db: Database,
  owner: Owner,
  digests: Record<string, string>,
): Promise<Record<string, string>> {
  // The ids come from the run-worker, so they may be anything.
  const id = Object.keys(digests).filter((one) => isUuid(one) && one === one.toLowerCase());
  // A page has up to 200 runs, for which the ORM takes several times as long as the statement.
  const runs = await sql<{ id: string; answerDigest?: string }>(db)`
    select id, answer_digest from run
    where id = any(${id}::uuid[]) and tenant = ${owner.tenant} and principal = ${owner.principal}`;
  const newIds = runs.filter((run) => run.answerDigest === undefined).map((run) => run.id);
  // Rows are locked in order, as `closeRuns` locks them, so that two batches cannot deadlock.
  const updated =
    newIds.length === 0
      ? []
      : await sql<{ id: string; answerDigest: string }>(db)`
          update run set answer_digest = coalesce(answer_digest, ${JSON.stringify(digests)}::json ->> id::text)
          where id = any(array(select id from run where id = any(${newIds}::uuid[]) order by id for update))
          returning id, answer_digest`;
  return Object.fromEntries(
    [...runs, ...updated].flatMap(({ id, answerDigest }) =>
      answerDigest === undefined ? [] : [[id, answerDigest]],
    ),
  );
}

// Three services name a project by its folder's full path. They must all change together.
import { withConnection } from "./connect.ts";

const tablesWithColumn = [
  "errand_run_worker.project",
  "errand_run_worker.saved_file",
  "errand_consent.conversation",
];

/** An approval keeps the path that its owner was shown. One that is still pending is asked again. */
const jsonColumns = [
  ["errand_scheduler.revision", "definition"],
  ["errand_consent.run", "seed"],
  ["errand_run_worker.run", "seed"],
];

/** A run's seed is a copy of its conversation's path, so the large tables need not be read. */
const storedFolders = `
  select folder, bool_or(is_project) as "isProject" from (
    select workspace_path as folder, true as is_project from errand_run_worker.project
    union select workspace_path, false from errand_run_worker.saved_file
    union select workspace_path, false from errand_consent.conversation
    union select definition ->> 'workspacePath', false from errand_scheduler.revision) as stored
  where folder is not null group by folder`;

/** Gives each stored folder the path that `newPlaceOf` returns for it, if any. No service may be running. */
export function moveProjects(
  adminUrl: string,
  newPlaceOf: (folder: string) => string | undefined,
): Promise<void> {
  return withConnection(adminUrl, async (admin) => {
    const { rows } = await admin.query<{ folder: string; isProject: boolean }>(storedFolders);
    const taken = new Set(rows.filter(({ isProject }) => isProject).map(({ folder }) => folder));
    const moves: Record<string, string> = {};
    for (const { folder, isProject } of rows) {
      const place = newPlaceOf(folder);
      // One folder is one project, and its owner may have added the new one already.
      if (!place || place === folder || (isProject && taken.has(place))) continue;
      if (isProject) taken.add(place);
      moves[folder] = place;
    }
    if (Object.keys(moves).length === 0) return;

    const statements = [
      ...tablesWithColumn.map(
        (table) => `update ${table} set workspace_path = $1::jsonb ->> workspace_path
          where $1::jsonb ? workspace_path`,
      ),
      ...jsonColumns.map(
        ([table, column]) => `update ${table}
          set ${column} = jsonb_set(${column}, '{workspacePath}', $1::jsonb -> (${column} ->> 'workspacePath'))
          where $1::jsonb ? (${column} ->> 'workspacePath')`,
      ),
    ];
    await admin.query("begin");
    for (const statement of statements) await admin.query(statement, [JSON.stringify(moves)]);
    await admin.query("commit");
  });
}

/** A task's run has one id, which its occurrence, conversation and notice share. */
const idColumns = ["run_id", "notice_id", "id", "conversation_id", "last_run_id"];
/** Other tables' rows refer to these. */
const first = ["conversation", "run", "notice"];

/**
 * Copies all that any service stores of these runs, once for each number of seconds to date it back.
 * Returns the copies' ids. Search entries are left out, since the database adds one for each notice.
 */
export async function copyRuns(errand, ids, secondsBack) {
  const tables = await errand.sql(
    `select table_schema as schema, table_name as name,
       json_agg(json_build_object('name', column_name, 'type', udt_name)) as columns
     from information_schema.columns
     where table_schema like 'errand%' and table_name <> 'search_entry'
       and is_generated = 'NEVER' and is_identity = 'NO'
     group by 1, 2 order by array_position($1::text[], table_name::text)`,
    [first],
  );
  for (const { schema, name, columns } of tables) {
    const key = idColumns.find((id) =>
      columns.some((one) => one.name === id && one.type === "uuid"),
    );
    if (!key) continue;
    await errand.sql(
      `insert into ${schema}.${name} (${columns.map((one) => `"${one.name}"`)})
       select ${columns.map(copyOf)} from ${schema}.${name}, unnest($2::int[]) as back
       where ${key} = any($1) order by back desc`,
      [ids, secondsBack],
    );
  }
  const copies = await errand.sql(
    "select md5(id::text || back)::uuid as id from unnest($1::uuid[]) as id, unnest($2::int[]) as back",
    [ids, secondsBack],
  );
  return copies.map(({ id }) => id);
}

function copyOf({ name, type }) {
  if (type === "uuid" && idColumns.includes(name)) return `md5(${name}::text || back)::uuid`;
  if (type === "timestamptz") return `${name} - back * interval '1 second'`;
  // A scheduled occurrence is in one index more than one from Run now.
  return name === "manual" ? "false" : `"${name}"`;
}

// What the services ask of PostgreSQL. Unlike a time, this does not depend on the machine or its load.

/** Holds from the next start. */
export async function enableCounts(sql) {
  await sql("alter system set shared_preload_libraries = pg_stat_statements");
  await sql("create extension pg_stat_statements");
}

export function createCounts(sql) {
  const ofServices = (withText) => `(
    select *, shared_blks_hit + shared_blks_read as pages from pg_stat_statements(${withText})
    where userid::regrole::text like 'errand%' and toplevel) as statements`;
  return {
    async totals() {
      const [totals] = await sql(
        `select sum(pages)::float as pages, sum(calls)::float as queries from ${ofServices(false)}`,
      );
      return totals;
    },
    /** The statements that touch most pages. */
    heaviest: () =>
      sql(
        `select (pages / calls)::int as "pages a call", calls::int, left(regexp_replace(
           regexp_replace(query, '^select ".*? from', 'select … from'), '\\s+', ' ', 'g'), 150) as statement
         from ${ofServices(true)} order by 1 desc limit 15`,
      ),
  };
}

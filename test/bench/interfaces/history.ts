// Copies the rows of a few real runs back through time. Tables and columns come from PostgreSQL's
// catalog, so every row is as the product writes it, whatever has been added to it.

const seenDays = 30;
const links = ["id", "conversation_id", "run_id", "notice_id"];
/** Ids that are unique, and name no row. */
const ownIds = ["outage_id"];

export async function addHistory(home, { tasks, days, chatsADay, longestConversation }) {
  const { briefing, failure, followed, chat, talk, task } = home.has;
  const history = new History(home, await readTables(home), days);
  await home.sql("update errand_scheduler.occurrence set manual = false");
  // A search first indexes whatever is new, so the copies have their words too.
  await home.api.inbox.listNotices({ search: "allocator" });

  const failures = Math.ceil((tasks * days) / 50);
  const chats = chatsADay * days;
  await history.repeat(briefing.id, tasks * days - failures - chats);
  await history.repeat(failure.id, failures);
  await history.repeat(followed.id, chats);
  await history.repeat(chat.conversationId, chats);
  await history.repeat(talk.id, longestConversation - 1);

  const reads = tasks * Math.min(days, seenDays);
  await history.copy("errand_run_worker.seen_item", `task_id = '${task.id}'`, reads, {
    task_id: history.taskOfCopy,
    id: "left(md5(id || n), length(id) + 4)",
    seen_at: `seen_at - n * interval '1 day' * ${Math.min(days, seenDays + 1) / reads}`,
  });
  await history.copy("errand_run_worker.daily_spend", "true", days, { day: "day - n" });
  await home.sql("vacuum analyze");
}

/** Each table's stored columns and their types, with a table after those that it refers to. */
async function readTables(home) {
  const rows = await home.sql(
    `select attrelid::regclass::text as name,
       json_object_agg(attname, atttypid::regtype order by attnum) as columns
     from pg_attribute join pg_class on pg_class.oid = attrelid
     where relnamespace::regnamespace::text like 'errand%' and relkind = 'r'
       and attnum > 0 and not attisdropped and attgenerated = ''
     group by attrelid order by attrelid`,
  );
  return new Map(rows.map(({ name, columns }) => [name, columns]));
}

class History {
  constructor(home, tables, days) {
    Object.assign(this, { home, tables, days });
    const ids = home.has.tasks.map(({ id }) => id);
    /** The tasks take turns. */
    this.taskOfCopy = `('{${ids}}'::uuid[])[1 + n % ${ids.length}]`;
  }

  /** Copies a conversation or a run, with all that belongs to it, evenly over the days. */
  async repeat(rootId, count) {
    const { ids, filters } = await this.#family(rootId);
    const [{ id: taskId } = {}] = await this.home.sql(
      "select task_id as id from errand_scheduler.occurrence where id = $1",
      [rootId],
    );
    const newIds = ids.map((id) => [id, `md5('${id}' || n)::uuid`]);
    if (taskId) newIds.push([taskId, this.taskOfCopy]);
    const swapped = (text, [id, other]) => `replace(${text}, '${id}', ${other}::text)`;
    const choices = newIds.map(([id, other]) => `when '${id}' then ${other}`).join(" ");
    const byType = {
      uuid: (column) => `case ${column} ${choices} else ${column} end`,
      jsonb: (column) => `${newIds.reduce(swapped, `${column}::text`)}::jsonb`,
      "timestamp with time zone": (column) =>
        `${column} - n * interval '1 day' * ${this.days / count}`,
    };
    for (const [table, filter] of filters) {
      const changes = Object.entries(this.tables.get(table)).flatMap(([column, type]) =>
        byType[type] ? [[column, byType[type](`"${column}"`)]] : [],
      );
      for (const column of ownIds) changes.push([column, `md5(${column} || n::text)::uuid`]);
      // A digest covers its run's id. With the original's, a copy's answer would count as exchanged.
      changes.push(["answer_digest", "null"]);
      await this.copy(table, filter, count, Object.fromEntries(changes));
    }
  }

  /** Copies rows `count` times, the oldest copy first. `changes` are SQL over a row and its copy's `n`. */
  async copy(table, filter, count, changes) {
    const columns = Object.keys(this.tables.get(table));
    await this.home.sql(
      // Triggers are off, since the rows that they would add are copied too.
      `set local session_replication_role = replica;
       with original as materialized (select * from ${table} where ${filter})
       insert into ${table} (${columns.map((column) => `"${column}"`)})
       select ${columns.map((column) => changes[column] ?? `"${column}"`)}
       from generate_series(${count}, 1, -1) as n, original`,
    );
  }

  /** The ids of a row and of all that hangs from it, and how to find those rows in each table. */
  async #family(rootId) {
    const ids = new Set([rootId]);
    const filters = new Map();
    for (let known = 0; known < ids.size; ) {
      known = ids.size;
      for (const [table, columns] of this.tables) {
        const keys = links.filter((column) => columns[column] === "uuid");
        const filter = keys.map((key) => `${key} = any('{${[...ids]}}')`).join(" or ");
        if (!filter) continue;
        const id = keys.includes("id") ? "id" : keys[0];
        const rows = await this.home.sql(`select ${id} as id from ${table} where ${filter}`);
        if (rows.length > 0) filters.set(table, filter);
        if (id === "id") for (const row of rows) ids.add(row.id);
      }
    }
    const inOrder = [...this.tables.keys()].filter((table) => filters.has(table));
    return { ids: [...ids], filters: inOrder.map((table) => [table, filters.get(table)]) };
  }
}

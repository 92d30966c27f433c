import { sqlMigration } from "#runtime/database/migration";

export const searchMigrations = [
  sqlMigration(
    "0030-search",
    `-- One for each notice, and for each message with its answer. It is deleted with either.
     create table search_entry (
       id uuid primary key default gen_random_uuid(),
       notice_id uuid unique references notice on delete cascade,
       run_id uuid unique references run on delete cascade,
       tenant text not null,
       principal text not null,
       kind text not null,
       task_id uuid,
       created_at timestamptz(3) not null,
       -- Null until the run-worker has cut the text into words.
       words text,
       -- The owner is one more word, so that the index alone leaves out what others have.
       lexemes tsvector generated always as (array_to_tsvector(
         string_to_array(btrim(words), ' ') || case when words is not null then array[tenant || '/' || principal] end
       )) stored
     );

     insert into search_entry (notice_id, tenant, principal, kind, task_id, created_at)
     select id, tenant, principal, kind, task_id, created_at from notice where kind <> 'nothing_new';
     insert into search_entry (run_id, tenant, principal, kind, task_id, created_at)
     select run.id, run.tenant, run.principal, 'message', task_id, run.created_at
     from run join conversation on conversation.id = conversation_id
     where interactive and finished_at is not null;

     create index on search_entry (tenant, principal, created_at, id);
     create index on search_entry (task_id, created_at, id);
     create index on search_entry (id) where words is null;
     -- Every search reads the whole pending list, so it is kept short.
     create index on search_entry using gin (lexemes) with (gin_pending_list_limit = 512);

     -- By triggers, so that no way of raising a notice or ending a run can leave it out of searches.
     create function add_notice_to_search() returns trigger language plpgsql set search_path from current as $$
     begin
       insert into search_entry (notice_id, tenant, principal, kind, task_id, created_at)
       values (new.id, new.tenant, new.principal, new.kind, new.task_id, new.created_at);
       return null;
     end $$;
     create trigger add_to_search after insert on notice
       for each row when (new.kind <> 'nothing_new') execute function add_notice_to_search();

     create function add_message_to_search() returns trigger language plpgsql set search_path from current as $$
     begin
       insert into search_entry (run_id, tenant, principal, kind, task_id, created_at)
       select new.id, new.tenant, new.principal, 'message', task_id, new.created_at
       from conversation where id = new.conversation_id
       on conflict (run_id) do nothing;
       return null;
     end $$;
     create trigger add_to_search after insert or update of finished_at on run
       for each row when (new.interactive and new.finished_at is not null)
       execute function add_message_to_search();

     create index on notice (task_id, created_at, id)`,
  ),
  sqlMigration(
    "0032-no-quiet-search-entries",
    `-- The first trigger misspelt this kind, so each check that found nothing had an entry.
     drop trigger add_to_search on notice;
     create trigger add_to_search after insert on notice
       for each row when (new.kind <> 'nothing-new') execute function add_notice_to_search();
     delete from search_entry where kind = 'nothing-new'`,
  ),
];

import { sqlMigration } from "#runtime/database/migration";

export const seenMigrations = [
  sqlMigration(
    "0200-seen-items",
    `create table seen_item (
       task_id uuid not null,
       id text not null,
       tenant text not null,
       principal text not null,
       text text not null,
       seen_at timestamptz not null default now(),
       primary key (task_id, id)
     );
     create index on seen_item (seen_at)`,
  ),
  sqlMigration(
    "0201-seen-links-and-pages",
    `-- Rows are now looked up by where their links lead, and hold JSON. Earlier rows stay as they are.
     alter table seen_item add column place text not null default 'older';
     update seen_item set place = 'routine' where id = 'routine';
     create index on seen_item (task_id, place);

     create table page_kind (
       task_id uuid not null,
       id text not null,
       tenant text not null,
       principal text not null,
       page_id text not null,
       standing text not null,
       portrait jsonb not null,
       seen_at timestamptz not null,
       primary key (task_id, id)
     );
     create index on page_kind (task_id, page_id) where standing <> 'unexpected';
     create index on page_kind (id);
     create index on page_kind (seen_at)`,
  ),
  sqlMigration(
    "0202-sole-read",
    `-- Takes over from the rows with the id 'routine', which are no longer read and expire like any other.
     alter table seen_item add column sole_read_for text;
     create index on seen_item (task_id) where sole_read_for is not null`,
  ),
  sqlMigration("0203-checked-at", "alter table seen_item add column checked_at timestamptz"),
  sqlMigration(
    "0204-early-reads",
    `create table early_read (
       run_id uuid not null references run on delete cascade,
       site_id uuid not null,
       tenant text not null,
       principal text not null,
       observation jsonb not null,
       primary key (run_id, site_id)
     )`,
  ),
  sqlMigration(
    "0205-pages-stored-once",
    `-- A run that is still open goes on from its stored reads, which now name their site and omit their first page.
     update step set content = jsonb_set(content::jsonb, '{memo}', (content::jsonb->'memo') - 'pages'
       || jsonb_build_object('furtherPages', (content::jsonb->'memo'->'pages') - 0,
                             'siteId', run.seed->'browserProfileIds'->0))::json
     from run
     where run.id = step.run_id and run.finished_at is null and content->'memo'->'pages' is not null`,
  ),
  sqlMigration("0206-latest-read", "create index on seen_item (task_id, seen_at)"),
];

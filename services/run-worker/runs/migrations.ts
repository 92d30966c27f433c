import { sqlMigration } from "#runtime/database/migration";

export const runMigrations = [
  sqlMigration(
    "0001-runs",
    `create table conversation (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       title text not null,
       task_id uuid,
       created_at timestamptz(3) not null
     );
     create index on conversation (tenant, principal, created_at, id);

     create table run (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       interactive boolean not null,
       status text not null default 'queued',
       ready_at timestamptz default now(),
       turn bigint not null,
       wait jsonb,
       woken boolean not null default false,
       attempt integer not null default 0,
       conversation_id uuid references conversation on delete cascade,
       seed jsonb,
       outcome jsonb,
       created_at timestamptz(3) not null default now(),
       finished_at timestamptz
     );
     create index on run (interactive, turn) where ready_at is not null;
     create index on run (tenant, turn) where attempt = 0;
     create index on run (turn) where attempt = 0;
     create index on run (tenant, principal) where attempt > 0 and ready_at is not null;
     create index on run (conversation_id, created_at, id) where conversation_id is not null;

     create table step (
       run_id uuid not null references run on delete cascade,
       number integer not null,
       tenant text not null,
       principal text not null,
       -- Not jsonb, which reorders keys: a provider's cache needs the same bytes on every turn.
       content json not null,
       primary key (run_id, number)
     )`,
  ),
  sqlMigration(
    "0020-several-sites",
    `update run set seed = seed - 'browserProfileId'
       || jsonb_build_object('browserProfileIds', jsonb_build_array(lower(seed ->> 'browserProfileId')))
     where seed ->> 'browserProfileId' is not null`,
  ),
  sqlMigration("0075-interrupted-drafts", `alter table run add column interrupted_draft jsonb`),
  sqlMigration(
    "0400-owners-lines",
    `create index run_line_of_owner on run (interactive, tenant, principal, turn) where ready_at is not null;
     drop index run_interactive_turn_idx, run_tenant_turn_idx, run_turn_idx;
     alter table run add column faults integer not null default 0`,
  ),
  sqlMigration(
    "0450-trimmed-steps",
    "alter table step add column trimmed smallint not null default 0",
  ),
];

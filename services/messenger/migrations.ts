import { sqlMigration } from "#runtime/database/migration";
import { clockMigration } from "#runtime/database/trusted-time";
import { telegramMigration } from "./telegram/migrations.ts";

export const migrations = [
  sqlMigration(
    "0001-channels",
    `create table channel (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       name text not null,
       kind text not null,
       destination text not null,
       sealed_settings bytea not null,
       lease integer not null default 0,
       leased_until timestamptz not null default now(),
       created_at timestamptz(3) not null,
       unique (tenant, principal, name)
     );

     create table notice (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       content jsonb not null,
       conversation_id uuid,
       is_approval boolean not null default false,
       created_at timestamptz(3) not null
     );
     create index on notice (conversation_id);
     create index on notice (created_at);

     create table delivery (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       notice_id uuid not null references notice on delete cascade,
       channel_id uuid not null references channel on delete cascade,
       outage_id uuid,
       state text not null default 'pending',
       attempts integer not null default 0,
       last_error jsonb,
       next_attempt_at timestamptz default now(),
       parts integer not null default 0,
       parts_sent integer not null default 0,
       in_flight boolean not null default false,
       created_at timestamptz(3) not null default now(),
       finished_at timestamptz,
       unique (notice_id, channel_id)
     );
     create unique index on delivery (outage_id, channel_id) where outage_id is not null;
     create index on delivery (channel_id, created_at, id);
     create index on delivery (channel_id, next_attempt_at) where next_attempt_at is not null;

     create table exposed_token (
       digest text primary key,
       tenant text not null,
       principal text not null
     )`,
  ),
  telegramMigration,
  sqlMigration(
    "0020-failed-tests",
    "alter table channel add column test_failure jsonb, add column tested_at timestamptz",
  ),
  clockMigration,
  sqlMigration(
    "0301-timed-at",
    `alter table delivery add column timed_at timestamptz not null default now();
     update delivery set timed_at = created_at where created_at > now();
     create function note_timing() returns trigger language plpgsql as $$
       begin new.timed_at = now(); return new; end $$;
     create trigger note_timing before update of next_attempt_at on delivery
       for each row execute function note_timing()`,
  ),
];

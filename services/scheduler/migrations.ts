import { outboxMigration, sqlMigration } from "#runtime/database/migration";
import { clockMigration } from "#runtime/database/trusted-time";

export const migrations = [
  outboxMigration,
  sqlMigration(
    "0001-tasks",
    `create table task (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       name text not null,
       state text not null,
       revision integer not null,
       next_due_at timestamptz,
       held_until timestamptz,
       fire_at timestamptz generated always as (
         case when next_due_at is not null then greatest(next_due_at, held_until) end) stored,
       failures_in_a_row integer not null default 0,
       pause_cause jsonb,
       idempotency_key text,
       request_hash text,
       created_at timestamptz(3) not null
     );
     create unique index on task (tenant, principal, name) where state <> 'cancelled';
     create unique index on task (tenant, principal, idempotency_key)
       where idempotency_key is not null;
     create index on task (tenant, principal, created_at, id);
     create index on task (fire_at) where fire_at is not null;
     create index on task (tenant, fire_at) where fire_at is not null;

     create table revision (
       task_id uuid not null references task,
       number integer not null,
       tenant text not null,
       principal text not null,
       definition jsonb not null,
       created_at timestamptz(3) not null,
       primary key (task_id, number)
     );
     revoke update, delete on revision from errand_scheduler;

     create table occurrence (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       task_id uuid not null,
       revision integer not null,
       due_at timestamptz not null,
       manual boolean not null,
       status text not null,
       failure jsonb,
       usage jsonb,
       missed_count integer not null default 0,
       nothing_new boolean not null default false,
       idempotency_key text,
       expires_at timestamptz not null,
       created_at timestamptz(3) not null,
       finished_at timestamptz
     );
     create unique index on occurrence (task_id, due_at) where not manual;
     create unique index on occurrence (task_id) where status = 'started';
     create unique index on occurrence (tenant, principal, idempotency_key)
       where idempotency_key is not null;
     create index on occurrence (task_id, created_at, id);
     create index on occurrence (created_at)`,
  ),
  sqlMigration(
    "0002-outside-trouble",
    `alter table task
       add column outside_failures integer not null default 0,
       add column failing_since timestamptz,
       add column awaits_sign_in boolean not null default false;
     create index on task (id) where awaits_sign_in;

     -- Earlier versions recorded a sign-out only in the words of the pause.
     update task set awaits_sign_in = true
     where state = 'paused' and pause_cause ->> 'reason' = 'TOO_MANY_FAILURES'
       and pause_cause ->> 'message' ~ '^Paused after [^.]*[.] The last: Sign-in needed: '`,
  ),
  sqlMigration(
    "0003-instruction-author",
    `alter table revision add column instruction_author text`,
  ),
  sqlMigration("0020-several-sites", `alter table occurrence add column missing_sources jsonb`),
  sqlMigration(
    "0060-shortages",
    `create table shortage (
       place text primary key,
       is_open boolean not null,
       warnings integer not null,
       counted_since timestamptz not null
     )`,
  ),
  clockMigration,
  sqlMigration(
    "0301-timed-at",
    `alter table task add column timed_at timestamptz not null default now();
     update task set timed_at = latest.at
     from (select task_id, max(created_at) as at from occurrence where created_at > now() group by 1) as latest
     where task.id = latest.task_id;
     create function note_timing() returns trigger language plpgsql as $$
       begin new.timed_at = now(); return new; end $$;
     create trigger note_timing before update of next_due_at on task
       for each row when (new.next_due_at is distinct from old.next_due_at)
       execute function note_timing()`,
  ),
];

import { outboxMigration, sqlMigration } from "#runtime/database/migration";
import { clockMigration } from "#runtime/database/trusted-time";
import { pairingMigration } from "./paired-chats/migrations.ts";

export const migrations = [
  outboxMigration,
  sqlMigration(
    "0001-runs",
    `create table conversation (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       title text not null,
       browser_profile_id uuid,
       workspace_path text,
       permission_mode text not null,
       provider_id text,
       model_id text,
       thinking_level text not null,
       task_id uuid,
       last_run_id uuid,
       created_at timestamptz(3) not null,
       active_at timestamptz not null
     );
     create index on conversation (tenant, principal, created_at, id);
     create index on conversation (active_at);

     create table run (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       conversation_id uuid not null,
       seed jsonb not null,
       token_id uuid,
       idempotency_key text,
       request_hash text,
       follow_spent boolean not null default false,
       cancelled boolean not null default false,
       expires_at timestamptz not null,
       wait_ends_at timestamptz not null,
       created_at timestamptz(3) not null,
       closed_at timestamptz
     );
     create unique index on run (conversation_id) where closed_at is null;
     create unique index on run (tenant, principal, idempotency_key) where idempotency_key is not null;
     create index on run (conversation_id);
     create index on run (expires_at);

     create table retired_token (
       id uuid primary key,
       tenant text not null,
       principal text not null
     );

     create table preference (
       tenant text not null,
       principal text not null,
       default_mode text not null,
       primary key (tenant, principal)
     )`,
  ),
  sqlMigration(
    "0002-approvals",
    `create table approval (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       conversation_id uuid not null references conversation on delete cascade,
       run_id uuid not null,
       call_id text not null,
       title text not null,
       action jsonb not null,
       status text not null,
       routine_eligible boolean not null,
       created_at timestamptz(3) not null,
       expires_at timestamptz not null
     );
     create index on approval (run_id);
     create index on approval (conversation_id);
     create index on approval (tenant, principal, created_at, id) where status = 'pending';

     create table task_permission (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       conversation_id uuid not null references conversation on delete cascade,
       profile_id uuid not null,
       generation integer not null,
       origin text not null,
       uses_left integer not null,
       created_at timestamptz(3) not null,
       expires_at timestamptz not null
     );
     create index on task_permission (conversation_id);

     create table audit (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       conversation_id uuid not null,
       run_id uuid not null,
       call_id text not null,
       actor text not null,
       token_id text not null,
       message text not null,
       action jsonb not null,
       allowed boolean not null,
       ground text not null,
       reason text not null,
       result text not null,
       created_at timestamptz(3) not null
     );
     create unique index on audit (run_id, call_id) where allowed;
     create index on audit (tenant, principal, created_at, id);
     create index on audit (conversation_id, created_at, id);
     create index on audit (created_at);
     revoke update on audit from errand_consent;
     grant update (result) on audit to errand_consent`,
  ),
  sqlMigration(
    "0010-permissions-in-force",
    `create index on task_permission (tenant, principal, expires_at)`,
  ),
  sqlMigration(
    "0011-loads-without-a-run",
    `alter table audit alter conversation_id drop not null, alter run_id drop not null`,
  ),
  sqlMigration("0012-frozen-answers", `alter table run add column answer_digest text`),
  sqlMigration(
    "0013-unchanged-checks",
    `alter table run add column unchanged_check_of uuid;
     create index on run (unchanged_check_of) where unchanged_check_of is not null`,
  ),
  sqlMigration(
    "0020-several-sites",
    `alter table conversation rename browser_profile_id to browser_profile_ids;
     alter table conversation
       alter browser_profile_ids type text[] using array_remove(array[browser_profile_ids::text], null),
       alter browser_profile_ids set default '{}',
       alter browser_profile_ids set not null;

     update run set seed = seed - 'browserProfileId'
       || jsonb_build_object('browserProfileIds', jsonb_build_array(lower(seed ->> 'browserProfileId')))
     where seed ->> 'browserProfileId' is not null`,
  ),
  sqlMigration(
    "0021-sources",
    `alter table conversation add column sources_read text[];
     update conversation set sources_read = browser_profile_ids where last_run_id is not null;
     alter table run add column refs_loaded text[]`,
  ),
  sqlMigration(
    "0050-plans",
    `alter table audit add column progress jsonb not null default '{}';
     grant update (progress) on audit to errand_consent;

     create table approval_picture (
       approval_id uuid primary key references approval on delete cascade,
       tenant text not null,
       principal text not null,
       image bytea not null,
       expires_at timestamptz not null
     );
     create index on approval_picture (expires_at)`,
  ),
  pairingMigration,
  sqlMigration(
    "0070-token-readers",
    `create table token_reader (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       sources_read text[] not null,
       refs_used integer not null,
       refs_counted_since timestamptz not null
     )`,
  ),
  sqlMigration(
    "0075-conversations-by-use",
    `alter table conversation alter active_at type timestamptz(3);
     drop index conversation_tenant_principal_created_at_id_idx;
     create index on conversation (tenant, principal, active_at, id)`,
  ),
  clockMigration,
];

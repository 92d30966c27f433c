import { sqlMigration } from "#runtime/database/migration";
import { clockMigration } from "#runtime/database/trusted-time";

export const migrations = [
  sqlMigration(
    "0001-tokens",
    `create table token (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       name text not null,
       actor text not null,
       scopes text[],
       hash text not null unique,
       created_at timestamptz(3) not null,
       last_used_at timestamptz,
       revoked_at timestamptz
     );
     create unique index on token (tenant, principal, name) where revoked_at is null;
     create index on token (tenant, principal, created_at, id)`,
  ),
  sqlMigration(
    "0002-sessions",
    `create table session (
       hash text primary key,
       token_id uuid not null references token on delete cascade,
       opened boolean not null,
       sign_in_only boolean not null,
       expires_at timestamptz not null
     );
     create table live_view (
       id uuid primary key,
       tenant text not null,
       principal text not null,
       replica text not null,
       created_at timestamptz not null default now()
     )`,
  ),
  sqlMigration(
    "0003-invitations-lapse",
    `alter table token add column use_by timestamptz;
     update token set use_by = now() + interval '7 days'
     where actor = 'owner' and name ~ '^invitation(-[0-9a-f]{8})?$'
       and last_used_at is null and revoked_at is null`,
  ),
  sqlMigration(
    "0004-management-scopes",
    `alter table token add column predates_management_scopes boolean not null default false;
     update token set predates_management_scopes = true
     where actor = 'owner' and scopes is not null and revoked_at is null`,
  ),
  sqlMigration(
    "0070-site-limits",
    `alter table token add column site_ids text[] check (cardinality(site_ids) > 0),
       add column has_read_results boolean`,
  ),
  sqlMigration("0071-retirements", "alter table token add column awaits_retirement boolean"),
  clockMigration,
];

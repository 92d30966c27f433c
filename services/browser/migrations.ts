import { outboxMigration } from "#runtime/database/migration";
import { clockMigration } from "#runtime/database/trusted-time";
import { leaseMigrations } from "./leases/migrations.ts";
import { keptRefMigrations } from "./managing/migrations.ts";
import { siteMigrations } from "./sites/migrations.ts";

export const migrations = [
  outboxMigration,
  ...siteMigrations,
  ...leaseMigrations,
  ...keptRefMigrations,
  clockMigration,
];

import { outboxMigration } from "#runtime/database/migration";
import { clockMigration } from "#runtime/database/trusted-time";
import { modelMigrations } from "./models/migrations.ts";
import { channelMigrations } from "./notices/channel-migrations.ts";
import { noticeMigrations } from "./notices/migrations.ts";
import { runMigrations } from "./runs/migrations.ts";
import { searchMigrations } from "./search/migrations.ts";
import { fileMigrations } from "./tools/files/migrations.ts";
import { projectMigrations } from "./tools/projects/migrations.ts";
import { seenMigrations } from "./tools/site/seen/migrations.ts";

export const migrations = [
  outboxMigration,
  ...runMigrations,
  ...noticeMigrations,
  ...searchMigrations,
  ...projectMigrations,
  ...fileMigrations,
  ...modelMigrations,
  ...seenMigrations,
  ...channelMigrations,
  clockMigration,
];

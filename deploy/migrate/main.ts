// Creates each service's roles and schema, and brings the schemas up to date. Safe to run again.
// With --wait it changes nothing, and ends once a service may start on the database.
import * as z from "zod";
import { crash, createLog } from "#runtime/log";
import { serviceNames } from "#runtime/service-names";
import { readSettings, sealingKey, sealingKeys } from "#runtime/settings";
import { migrations as browser } from "../../services/browser/migrations.ts";
import { migrations as consent } from "../../services/consent/migrations.ts";
import { migrations as gateway } from "../../services/gateway/migrations.ts";
import { migrations as messenger } from "../../services/messenger/migrations.ts";
import { migrations as runWorker } from "../../services/run-worker/migrations.ts";
import { migrations as scheduler } from "../../services/scheduler/migrations.ts";
import { migrateAll } from "./migrate-all.ts";
import { moveChannels } from "./move-channels.ts";
import { awaitClosed, closeIfRestored } from "./restores.ts";

const waitSettings = z.object({ ERRAND_DATABASE_URL: z.url(), ERRAND_RESTORE_ID: z.string() });

const jobSettings = z.object({
  /** The chart's `restoreId`. Unset on one machine, where `errand restore` closes unfinished runs. */
  ERRAND_RESTORE_ID: z.string().optional(),
  /** A role that may create roles and schemas. No running service has it. */
  ERRAND_ADMIN_DATABASE_URL: z.url(),
  /** With these two, channels that were stored before 0.3.0 move from the run-worker to the messenger. */
  ERRAND_WORKER_KEY: sealingKey.optional(),
  ERRAND_MESSENGER_KEY: sealingKeys.optional(),
  /** JSON: each service's database password. */
  ERRAND_ROLE_PASSWORDS: z
    .string()
    .transform(parseQuietly)
    .pipe(
      z.record(
        z.enum(serviceNames),
        z.string().min(16),
        "expected a JSON object of each service's password",
      ),
    ),
});

/** The parser's own error would quote the passwords into the log. */
function parseQuietly(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const log = createLog("migrate");

async function runJob(): Promise<void> {
  const settings = readSettings(jobSettings, process.env);
  const { ERRAND_ADMIN_DATABASE_URL: adminUrl, ERRAND_RESTORE_ID: restoreId } = settings;
  const migrations = {
    browser,
    consent,
    gateway,
    messenger,
    "run-worker": runWorker,
    scheduler,
  };
  const keys = {
    worker: settings.ERRAND_WORKER_KEY,
    messenger: settings.ERRAND_MESSENGER_KEY?.[0].toString("hex"),
  };
  await migrateAll(adminUrl, settings.ERRAND_ROLE_PASSWORDS, migrations, (admin) =>
    moveChannels(admin, keys, log),
  );
  if (restoreId) await closeIfRestored(adminUrl, restoreId, log);
}

async function waitForJob(): Promise<void> {
  const settings = readSettings(waitSettings, process.env);
  await awaitClosed(settings.ERRAND_DATABASE_URL, settings.ERRAND_RESTORE_ID, log);
}

await (process.argv.includes("--wait") ? waitForJob() : runJob()).catch((err) => crash(log, err));

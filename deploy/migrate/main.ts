// Creates each service's roles and schema, and brings the schemas up to date. Safe to run again.
import * as z from "zod";
import { crash, createLog } from "#runtime/log";
import { serviceNames } from "#runtime/service-names";
import { readSettings } from "#runtime/settings";
import { migrations as browser } from "../../services/browser/migrations.ts";
import { migrations as consent } from "../../services/consent/migrations.ts";
import { migrations as gateway } from "../../services/gateway/migrations.ts";
import { migrations as runWorker } from "../../services/run-worker/migrations.ts";
import { migrations as scheduler } from "../../services/scheduler/migrations.ts";
import { migrateAll } from "./migrate-all.ts";

const settingsSchema = z.object({
  /** A role that may create roles and schemas. No running service has it. */
  ERRAND_ADMIN_DATABASE_URL: z.url(),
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

try {
  const settings = readSettings(settingsSchema, process.env);
  await migrateAll(settings.ERRAND_ADMIN_DATABASE_URL, settings.ERRAND_ROLE_PASSWORDS, {
    browser,
    consent,
    gateway,
    "run-worker": runWorker,
    scheduler,
  });
} catch (err) {
  crash(createLog("migrate"), err);
}

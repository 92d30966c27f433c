import * as z from "zod";
import {
  address,
  noticeDays,
  sealingKey,
  serviceSettings,
  takeoverSeconds,
} from "#runtime/settings";
import { modelSettings } from "./models/settings.ts";

export const runWorkerSettings = serviceSettings.extend({
  ERRAND_NATS_URL: z.url(),
  ERRAND_CONSENT_ADDRESS: address,
  ERRAND_SCHEDULER_ADDRESS: address,
  ERRAND_BROWSER_ADDRESS: address,
  /** Which profile runs may use: each conversation's own, one fixed profile, or none. */
  ERRAND_BROWSER: z
    .union(
      [z.enum(["conversation", "none"]), z.uuid()],
      'expected "conversation", "none" or a profile id',
    )
    .default("conversation"),
  /** How many scheduled runs work at once. Messages have as many slots again. While one owner holds many, others borrow up to as many more. */
  ERRAND_RUN_SLOTS: z.coerce.number().int().min(1).default(32),
  /** How long a dead replica's runs and deliveries wait before another takes them. A replica that stalls for longer loses them too. */
  ERRAND_TAKEOVER_SECONDS: takeoverSeconds,
  /** How long a notice is kept. */
  ERRAND_NOTICE_DAYS: noticeDays,
  /** How long the pages that a run read are kept. Its answer and its list of steps stay with its conversation. */
  ERRAND_PAGE_DAYS: z.coerce.number().int().min(1).max(36_500).default(7),
  /** The folder that projects lie under. {tenant} and {principal} in it give each owner their own. */
  ERRAND_PROJECT_ROOT: z.string(),
  /** Encrypts the secrets that owners give this service, such as a provider's key. */
  ERRAND_WORKER_KEY: sealingKey,
  ...modelSettings,
});

export type RunWorkerSettings = z.output<typeof runWorkerSettings>;

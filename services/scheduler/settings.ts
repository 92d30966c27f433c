import * as z from "zod";
import { address, serviceSettings } from "#runtime/settings";

export const schedulerSettings = serviceSettings.extend({
  ERRAND_NATS_URL: z.url(),
  ERRAND_CONSENT_ADDRESS: address,
  /** How long a task's history is kept. */
  ERRAND_HISTORY_DAYS: z.coerce.number().int().min(1).max(36_500).default(365),
});

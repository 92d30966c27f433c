import * as z from "zod";
import { address, serviceSettings } from "#runtime/settings";

export const schedulerSettings = serviceSettings.extend({
  ERRAND_NATS_URL: z.url(),
  ERRAND_CONSENT_ADDRESS: address,
  /** How long a task's history is kept. */
  ERRAND_HISTORY_DAYS: z.coerce.number().int().min(1).max(36_500).default(365),
  /** A folder on the disk of Errand's data. Owners are warned when it runs low. `errand up` sets this and the next two. */
  ERRAND_WATCH_HOME: z.string().optional(),
  /** The browser's temporary folder, which is watched in the same way. */
  ERRAND_WATCH_TEMPORARY: z.string().optional(),
  /** The projects' folder, which is watched in the same way. */
  ERRAND_WATCH_PROJECTS: z.string().optional(),
});

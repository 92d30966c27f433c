import * as z from "zod";
import { address, serviceSettings } from "#runtime/settings";

export const consentSettings = serviceSettings.extend({
  /** NATS, as the service's own user. */
  ERRAND_NATS_URL: z.url(),
  ERRAND_SCHEDULER_ADDRESS: address,
  /** How long a conversation is kept after its last run began. */
  ERRAND_CONVERSATION_DAYS: z.coerce.number().int().min(8).default(365),
  /** How long an entry of the audit trail is kept. */
  ERRAND_AUDIT_DAYS: z.coerce.number().int().min(8).default(365),
});

export type ConsentSettings = z.output<typeof consentSettings>;

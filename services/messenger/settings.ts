import * as z from "zod";
import {
  address,
  commaList,
  noticeDays,
  origin,
  sealingKeys,
  serviceSettings,
  takeoverSeconds,
} from "#runtime/settings";

/** A setting that another service also has means the same there, and takes the same value. */
export const messengerSettings = serviceSettings.extend({
  ERRAND_NATS_URL: z.url(),
  ERRAND_CONSENT_ADDRESS: address,
  /** Encrypts the channels' settings. To change it, give the new key, a space and the old one for one start. */
  ERRAND_MESSENGER_KEY: sealingKeys,
  ERRAND_TAKEOVER_SECONDS: takeoverSeconds,
  ERRAND_NOTICE_DAYS: noticeDays,
  /** Where a message's link leads. */
  ERRAND_PUBLIC_URL: origin.optional(),
  /** The console's port on this machine, for links when there is no public address. */
  ERRAND_HTTP_LISTEN: address.optional(),
  ERRAND_PRIVATE_ORIGINS: commaList.pipe(z.array(origin)),
  ERRAND_HOSTS: commaList,
});

export type MessengerSettings = z.output<typeof messengerSettings>;

export function consoleOrigin(settings: MessengerSettings): string | undefined {
  const port = settings.ERRAND_HTTP_LISTEN?.split(":").at(-1);
  return settings.ERRAND_PUBLIC_URL ?? (port && `http://127.0.0.1:${port}`);
}

import * as z from "zod";
import { address, commaList, origin, serviceSettings } from "#runtime/settings";
import { holdsAuthorities } from "./chromium/authorities.ts";

const count = z.coerce.number().int().min(1).max(86_400);

export const browserSettings = serviceSettings.extend({
  ERRAND_NATS_URL: z.url(),
  ERRAND_CONSENT_ADDRESS: address,
  /** Where the run-worker reaches this very replica. */
  ERRAND_REPLICA_ADDRESS: address,
  /** The vault's keys, 32 bytes in hex each, one a line and newest first. */
  ERRAND_VAULT_KEY_FILE: z.string(),
  /** The path of Chromium. */
  ERRAND_CHROMIUM: z.string(),
  /** The path of Xvfb. Unset where there is none, as on macOS. */
  ERRAND_XVFB: z.string().optional(),
  /** The path of poppler's pdftotext. Without it, a PDF is refused. */
  ERRAND_PDFTOTEXT: z.string().optional(),
  /** The path of bubblewrap, which confines pdftotext. */
  ERRAND_BUBBLEWRAP: z.string().optional(),
  /** Exact origins that may have a private address, or use plain HTTP. */
  ERRAND_PRIVATE_ORIGINS: commaList.pipe(z.array(origin)),
  /** `host=address:port` pairs that take the place of DNS. The host `*` stands for every other. */
  ERRAND_HOSTS: commaList.pipe(
    z.array(z.string().regex(/^[^=]+=\S+:\d+$/, "expected host=address:port")),
  ),
  /** A PEM file of more certificate authorities for Chromium to trust. */
  ERRAND_CA_FILE: z
    .string()
    .refine(holdsAuthorities, "expected the full path of a PEM file of certificates")
    .optional(),
  /** Where Chromium's sandbox cannot run, `required` refuses to browse, and `auto` browses without it. The same goes for PDFs and bubblewrap. */
  ERRAND_SANDBOX: z.enum(["auto", "required"]).default("required"),
  /** Goes into the name of each temporary folder. `errand up` sets it, to clear those that a power loss left. */
  ERRAND_SCRATCH_TAG: z.string().regex(/^\w+$/, "expected letters and digits").optional(),
  /** How long a Chromium with no tab is kept warm. */
  ERRAND_CHROMIUM_IDLE_SECONDS: count.default(60),
  /** The most memory that one page's process may hold. */
  ERRAND_PAGE_MEMORY_MB: count.default(1024),
  /** How many leases this replica holds at once. Owners who hold none get the last quarter, and borrow up to half as many again. */
  ERRAND_MAX_LEASES: count.default(8),
  /** How long a run may hold a lease without using it. */
  ERRAND_LEASE_IDLE_SECONDS: count.default(300),
});

export type BrowserSettings = z.output<typeof browserSettings>;

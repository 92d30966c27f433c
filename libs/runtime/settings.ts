import * as z from "zod";
import { refusal } from "#api/refusal";

/** host:port, or a DNS name with a port that resolves to every replica. */
export const address = z.string().regex(/^\S+:\d+$/, "expected host:port");

export const origin = z
  .url({ protocol: /^https?$/, error: "expected origins such as https://wiki.example" })
  .transform((text) => new URL(text).origin);

/** A key for `seal`. */
export const sealingKey = z.string().regex(/^[0-9a-f]{64}$/, "expected 64 hex digits");

/** Keys for `seal`, newest first, with spaces or line breaks between. */
export const sealingKeys = z
  .string()
  .regex(/^([0-9a-f]{64})(\s+[0-9a-f]{64})*\s*$/, "expected keys of 64 hex digits, newest first")
  .transform((text) => {
    const keys = text.trim().split(/\s+/);
    return keys.map((key) => Buffer.from(key, "hex")) as [Buffer, ...Buffer[]];
  });

/** How long a dead replica's work waits before another takes it. */
export const takeoverSeconds = z.coerce.number().int().min(3).max(300).default(9);

export const noticeDays = z.coerce.number().int().min(1).default(365);

export const commaList = z
  .string()
  .default("")
  .transform((text) => text.split(",").flatMap((part) => part.trim() || []));

/** What every service is told. Each extends this in its own settings.ts. */
export const serviceSettings = z.object({
  /** Where the service listens for the others. */
  ERRAND_LISTEN: address,
  /** A folder with ca.crt, tls.crt and tls.key. */
  ERRAND_TLS_DIR: z.string(),
  /** PostgreSQL, as the service's own role. */
  ERRAND_DATABASE_URL: z.url(),
  /** The file of tenants and principals. */
  ERRAND_DIRECTORY_FILE: z.string(),
  /** The least level that is logged. */
  ERRAND_LOG_LEVEL: z.enum(["debug", "info", "warn", "error"]).default("info"),
  /** Where Prometheus metrics are served. Under `errand up`, the first of six loopback ports. */
  ERRAND_METRICS_LISTEN: address.optional(),
  /** A collector that takes traces by OTLP over HTTP. */
  OTEL_EXPORTER_OTLP_ENDPOINT: z.url({ protocol: /^https?$/ }).optional(),
  /** Headers for that collector, as `name=value` pairs with commas between. */
  OTEL_EXPORTER_OTLP_HEADERS: z.string().optional(),
});

/** Validates an environment, naming the first bad setting. An empty value counts as unset. */
export function readSettings<Schema extends z.ZodObject>(
  schema: Schema,
  environment: NodeJS.ProcessEnv,
): z.output<Schema> {
  const result = schema.safeParse(
    Object.fromEntries(Object.entries(environment).filter(([, value]) => value)),
  );
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw refusal("SETTING_INVALID", `Correct ${String(issue?.path[0])}: ${issue?.message}.`);
}

/** Names the setting when the file or port that it gives cannot be used. */
export async function usingSetting<Result>(name: string, use: () => Result): Promise<Result> {
  try {
    return await use();
  } catch (error) {
    if (!(error instanceof Error && "code" in error && typeof error.code === "string")) throw error;
    throw refusal("SETTING_INVALID", `Correct ${name}: ${error.message}.`);
  }
}

import * as z from "zod";
import { commaList } from "#runtime/settings";

export const modelSettings = {
  /** Puts Anthropic in every owner's catalog. */
  ANTHROPIC_API_KEY: z.string().trim().optional(),
  /** Where Anthropic's key is sent, if not to Anthropic. */
  ANTHROPIC_BASE_URL: z.url().optional(),
  /** The workspace that Anthropic's key acts in, if the key is not scoped to one. */
  ANTHROPIC_WORKSPACE_ID: z
    .string()
    .trim()
    .regex(/^[\w-]{0,100}$/, "expected an id such as wrkspc_01Abc")
    .optional(),
  /** Puts OpenAI in every owner's catalog. */
  OPENAI_API_KEY: z.string().trim().optional(),
  /** Where OpenAI's key is sent, if not to OpenAI. */
  OPENAI_BASE_URL: z.url().optional(),
  /** Exact origins on a private network, or without TLS, at which owners may add a provider. */
  ERRAND_MODEL_ORIGINS: commaList.refine(
    (origins) => origins.every((origin) => URL.parse(origin)?.origin === origin),
    "expected origins such as http://10.0.0.5:11434",
  ),
  /** Whether owners may add a provider on the run-worker's own machine. */
  ERRAND_MODEL_LOOPBACK: z.enum(["allow", "deny"]).default("allow"),
  /** How long a provider may write nothing, keep-alives aside, before its call is made again. */
  ERRAND_MODEL_STALL_SECONDS: z.coerce.number().min(1).default(180),
};

export type ProviderSettings = z.output<z.ZodObject<typeof modelSettings>>;

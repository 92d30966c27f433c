import { create } from "@bufbuild/protobuf";
import * as z from "zod";
import { toWord } from "#api/enum-words";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { ThinkingLevel, ThinkingLevelSchema } from "#proto/errand/common/v1/execution";
import { type Model, ModelSchema, Protocol } from "#proto/errand/model/v1/model_service";
import { parseJson } from "#runtime/parse-json";
import { ollamaCloudModels } from "./known-models.ts";
import type { Source } from "./owner-catalog.ts";
import { diagnose } from "./wire/diagnose.ts";
import { readStart } from "./wire/transport.ts";

type Ask = <Shape>(path: string, shape: z.ZodType<Shape>, body?: object) => Promise<Shape>;

/** OpenRouter's list is the longest, at about a megabyte. */
const longestList = { bytes: 8 * 2 ** 20, ms: 20_000 };

const modelId = z.string().regex(/^[!-~]{1,200}$/);
const tokens = z.int().min(1).max(100_000_000).optional().catch(undefined);
const listOf = <Item>(item: z.ZodType<Item>) => z.array(item).max(1000);

const { OFF, MINIMAL, LOW, MEDIUM, HIGH, XHIGH, MAX } = ThinkingLevel;
const efforts = [MINIMAL, LOW, MEDIUM, HIGH, XHIGH, MAX];

/** Asks an endpoint for its chat models. Of its answers, only model ids, numbers and levels are kept. */
export async function discoverModels(
  source: Source,
  fetch: typeof globalThis.fetch,
  signal: AbortSignal,
): Promise<Model[]> {
  const key = source.key();
  const ask: Ask = async (path, shape, body) => {
    const response = await fetch(new URL(path, `${source.url}/`), {
      method: body ? "POST" : "GET",
      headers: {
        "content-type": "application/json",
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: JSON.stringify(body),
      signal,
    }).catch((error: unknown) => Promise.reject(diagnose(error, source).refusal));
    const responseBody = await readStart(response, longestList);
    const parsed = shape.safeParse(parseJson(responseBody));
    if (response.ok && parsed.success) return parsed.data;
    if (!response.ok && response.status !== 404) {
      throw diagnose({ statusCode: response.status, responseBody }, source).refusal;
    }
    throw refusal(
      "MODEL_FAILED",
      `${source.url} gave no list of models. Check the URL, or name a model.`,
      nextStep("NAME_MODEL", source.id),
    );
  };
  const models = await (source.protocol === Protocol.OLLAMA ? askOllama(ask) : askCompatible(ask));
  if (models.length > 0) return models;
  throw refusal(
    "MODEL_UNAVAILABLE",
    `${source.id} has no chat model. Install one there, then add it again.`,
  );
}

/** OpenRouter's. Efforts that are null mean all, and absent ones mean that there is no choice. */
const reasoning = z
  .object({ supported_efforts: z.array(z.string()).nullable(), mandatory: z.boolean().nullish() })
  .transform(({ supported_efforts: names, mandatory }) => {
    const levels = names ? effortsNamed(names) : efforts;
    return mandatory || levels.length === 0 ? levels : [OFF, ...levels];
  })
  .catch([]);

function effortsNamed(names: unknown[]): ThinkingLevel[] {
  return efforts.filter((level) => names.includes(toWord(ThinkingLevelSchema, level)));
}

/** The window's field is vLLM's, OpenRouter's or Groq's. */
async function askCompatible(ask: Ask): Promise<Model[]> {
  const sizes = { max_model_len: tokens, context_length: tokens, context_window: tokens };
  const { data } = await ask(
    "models",
    z.object({ data: listOf(z.object({ id: modelId, reasoning, ...sizes })) }),
  );
  return data.map((model) =>
    create(ModelSchema, {
      modelId: model.id,
      contextWindow: model.max_model_len ?? model.context_length ?? model.context_window,
      thinkingLevels: model.reasoning,
    }),
  );
}

const ollamaList = z.object({
  models: listOf(
    z.object({
      name: modelId,
      size: z.number().default(0),
      context_length: tokens,
      remote_host: z.string().nullish(),
    }),
  ),
});

const ollamaDetails = z.object({
  capabilities: z.array(z.string()).default(["completion"]),
  parameters: z.string().default(""),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  thinking: z.object({ values: z.array(z.unknown()) }).catch({ values: [false, true] }),
});

/** Its values name efforts, and `false` if thinking can be off. A model that names none takes any as "on". */
function ollamaLevels({ capabilities, thinking }: z.infer<typeof ollamaDetails>): ThinkingLevel[] {
  if (!capabilities.includes("thinking")) return [];
  const named = effortsNamed(thinking.values);
  const levels = named.length > 0 ? named : [LOW, MEDIUM, HIGH];
  return thinking.values.includes(false) ? [OFF, ...levels] : levels;
}

/**
 * Ollama serves a model with its own num_ctx, or else with the server's window, which is often far
 * below what the model was trained for. A cloud model is only relayed, so it has its whole window, and
 * tells nothing of the server's.
 */
async function askOllama(ask: Ask): Promise<Model[]> {
  const chatModels = [];
  for (const { name, size, remote_host } of (await ask("../api/tags", ollamaList)).models) {
    const remote = Boolean(remote_host) || ollamaCloudModels.test(name);
    const details = await ask("../api/show", ollamaDetails, { model: name }).catch((error) => {
      // Ollama asks its cloud, which fails when it is signed out or offline. The others still count.
      if (!remote) throw error;
      return ollamaDetails.parse({});
    });
    if (!details.capabilities.includes("completion")) continue;
    const info = details.model_info ?? {};
    chatModels.push({
      name,
      size,
      remote,
      thinkingLevels: ollamaLevels(details),
      own: tokens.parse(Number(/^num_ctx\s+(\d+)/m.exec(details.parameters)?.[1])),
      trained: tokens.parse(info[`${info["general.architecture"]}.context_length`]),
    });
  }
  const [smallest] = chatModels
    .filter(({ own, remote }) => !own && !remote)
    .sort((a, b) => a.size - b.size);
  const served = smallest && (await servedWindow(ask, smallest.name).catch(() => undefined));
  return chatModels.map(({ name, remote, thinkingLevels, own = served, trained }) =>
    create(ModelSchema, {
      modelId: name,
      remote,
      contextWindow: remote ? trained : own && Math.min(own, trained ?? own),
      thinkingLevels,
    }),
  );
}

/** Only a loaded model shows the server's window. A request with no prompt loads one. */
async function servedWindow(ask: Ask, model: string): Promise<number | undefined> {
  await ask("../api/generate", z.unknown(), { model, stream: false });
  const { models } = await ask("../api/ps", ollamaList);
  return models.find(({ name }) => name === model)?.context_length;
}

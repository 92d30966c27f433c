import { create } from "@bufbuild/protobuf";
import { readField } from "#api/field-problems";
import { modelName } from "#api/model-name";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import type { Owner } from "#directory/directory";
import {
  type StoredCatalog,
  type StoredProvider,
  StoredProviderSchema,
} from "#proto/errand/model/v1/catalog";
import {
  type AddProviderRequest,
  type Model,
  ModelSchema,
  Protocol,
} from "#proto/errand/model/v1/model_service";
import type { Catalog } from "./catalog.ts";
import { discoverModels } from "./discover.ts";
import { currentModels, presets } from "./known-models.ts";
import type { OwnerCatalog, Source } from "./owner-catalog.ts";

const maxProviders = 20;

/** Saves a provider only once its address is allowed and its models are known. */
export async function addProvider(
  catalog: Catalog,
  owner: Owner,
  request: AddProviderRequest,
  signal: AbortSignal,
): Promise<OwnerCatalog> {
  const source = sourceFor(request, await catalog.load(owner));
  const { id, protocol, url, workspaceId } = source;
  await catalog.transport.check(url);
  const models =
    request.modelIds.length > 0 || currentModels[protocol]
      ? request.modelIds.map((modelId) => create(ModelSchema, { modelId }))
      : await discoverModels(source, catalog.transport.fetchFor(source), signal);
  const key = source.key();
  const sealedKey = key ? catalog.sealKey(owner, source, key) : undefined;
  return catalog.edit(owner, ({ stored }) => {
    const { providers } = stored;
    const at = providers.findIndex((provider) => provider.id === id);
    if (at < 0 && providers.length >= maxProviders) {
      throw refusal("INVALID_REQUEST", `The limit is ${maxProviders} providers. Remove one first.`);
    }
    const earlier = providers[at];
    // Naming a model adds to those that the same endpoint already has.
    const isAddition = request.modelIds.length > 0 && earlier?.url === url;
    const provider = create(StoredProviderSchema, {
      id,
      protocol,
      url,
      workspaceId,
      sealedKey,
      models: isAddition ? earlier.models : models,
    });
    if (isAddition) addModels(stored, provider, models);
    providers[at < 0 ? providers.length : at] = provider;
  });
}

/** A provider with no list has all of its maker's models, and a list would take those from its tasks. */
function addModels(stored: StoredCatalog, provider: StoredProvider, models: Model[]): void {
  const { id: providerId, models: listed } = provider;
  if (listed.length > 0) {
    listed.push(...models.filter((one) => !listed.some(({ modelId }) => modelId === one.modelId)));
    return;
  }
  const names = models.map(({ modelId }) => modelName({ providerId, modelId }));
  stored.added = [...new Set([...stored.added, ...names])];
}

/** Only the owner's own earlier key is ever carried over, and only to the URL that it was given for. */
function sourceFor(request: AddProviderRequest, { sources }: OwnerCatalog): Source {
  const { id } = request;
  if (id === "builtin")
    throw refusal("NAME_TAKEN", "builtin is Errand's own. Choose another name.");
  const earlier = sources.find((source) => source.id === id && !source.fromEnvironment);
  const base = earlier ?? presets.get(id);
  const protocol = request.protocol || base?.protocol || Protocol.OPENAI_COMPATIBLE;
  const url = readField("url", () => baseUrl(request.url || base?.url));
  const key = request.key || (earlier?.url === url ? earlier.key() : undefined);
  if (!key && (currentModels[protocol] || url === presets.get("openrouter")?.url)) {
    throw refusal("INVALID_REQUEST", `${id} needs a key.`, nextStep("GIVE_PROVIDER_KEY"));
  }
  if (request.workspaceId && protocol !== Protocol.ANTHROPIC)
    throw refusal("INVALID_REQUEST", "Only Anthropic takes a workspace id.");
  // A new key may belong to another workspace, or be scoped to one.
  const workspaceId = request.workspaceId || (request.key ? undefined : earlier?.workspaceId);
  return { id, protocol, url, workspaceId, fromEnvironment: false, models: [], key: () => key };
}

/** A bare origin means its /v1. The text is never repeated in a refusal, as it may hold a key. */
function baseUrl(text = ""): string {
  const url = URL.parse(text);
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw refusal(
      "INVALID_REQUEST",
      "The provider needs a URL, such as http://127.0.0.1:8000/v1.",
      nextStep("GIVE_PROVIDER_URL"),
    );
  }
  if (url.username || url.password || url.search || url.hash) {
    throw refusal(
      "INVALID_REQUEST",
      "A provider's URL has no credentials, query or fragment.",
      nextStep("GIVE_PROVIDER_KEY"),
    );
  }
  return url.origin + (url.pathname.replace(/(\/chat\/completions)?\/*$/, "") || "/v1");
}

import { isIP } from "node:net";
import { create } from "@bufbuild/protobuf";
import { modelName, splitModelName } from "#api/model-name";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { hasTokenCap } from "#api/token-cap";
import type { StoredCatalog } from "#proto/errand/model/v1/catalog";
import { type Model, ModelSchema, Protocol } from "#proto/errand/model/v1/model_service";
import { classify } from "#runtime/egress/classify";
import { endpointOf } from "#runtime/egress/network";
import {
  currentModels,
  knownThinkingLevels,
  knownWindow,
  ollamaCloudModels,
} from "./known-models.ts";
import { costAt, findListing, type Tokens } from "./prices.ts";
import type { Spend } from "./spend/daily-spend.ts";

/** A provider, the operator's or the owner's. Its key goes to its own URL and nowhere else. */
export interface Source {
  id: string;
  protocol: Protocol;
  url: string;
  /** Anthropic's, for a key that is not scoped to one workspace. */
  workspaceId?: string;
  fromEnvironment: boolean;
  models: Model[];
  key(): string | undefined;
}

export interface Entry {
  model: Model;
  /** Absent for builtin/digest. */
  source?: Source;
  /** In US dollars, or undefined when the price is unknown. */
  costOf(tokens: Tokens): number | undefined;
}

const digest = "builtin/digest";
/** The tokens would cost about as much at a mid-priced model. */
const defaultDailyCaps: Spend = { usd: 5, tokens: 2_000_000 };

/** One owner's catalog at one moment. */
export class OwnerCatalog {
  constructor(
    readonly stored: StoredCatalog,
    readonly sources: Source[],
  ) {}

  get dailyCaps(): Spend {
    return {
      usd: this.stored.dailyCostCapUsd ?? defaultDailyCaps.usd,
      tokens: this.stored.dailyTokenCap ?? defaultDailyCaps.tokens,
    };
  }

  /** The owner's choice, configured or not. Without one, the first enabled model. */
  get defaultName(): string {
    const isEnabled = (name: string) => this.stored.settings[name]?.enabled !== false;
    return this.stored.defaultModel ?? this.names().find(isEnabled) ?? digest;
  }

  async list(): Promise<Model[]> {
    const entries = await Promise.all(this.names().map((name) => this.find(name)));
    return entries.flatMap((entry) => entry?.model ?? []);
  }

  /** An enabled model. Nothing is ever substituted for one that is not. */
  async get(nameOrAlias: string): Promise<Entry> {
    const entry = await this.find(nameOrAlias);
    if (!entry) throw notConfigured(nameOrAlias);
    if (entry.model.enabled) return entry;
    const name = modelName(entry.model);
    throw refusal("MODEL_UNAVAILABLE", `${name} is disabled.`, nextStep("ENABLE_MODEL", name));
  }

  async find(nameOrAlias: string): Promise<Entry | undefined> {
    const name = this.holderOf(nameOrAlias) ?? nameOrAlias;
    const known = await this.describe(name);
    const own = this.stored.settings[name];
    if (!known || !own) return known;
    const { model } = known;
    const { price } = own;
    model.enabled = own.enabled ?? true;
    model.aliases = own.aliases?.names ?? [];
    model.thinkingLevels = own.thinkingLevels?.levels ?? model.thinkingLevels;
    model.contextWindow = own.contextWindow ?? model.contextWindow;
    model.price = price ?? model.price;
    return price ? { ...known, costOf: (tokens) => costAt(price, tokens) } : known;
  }

  /** The name of the model that has this alias. */
  holderOf(alias: string): string | undefined {
    const all = Object.entries(this.stored.settings);
    return all.find(([, { aliases }]) => aliases?.names.includes(alias))?.[0];
  }

  private names(): string[] {
    const listed = this.sources.flatMap((source) =>
      this.idsOf(source).map((modelId) => modelName({ providerId: source.id, modelId })),
    );
    return [...listed, digest];
  }

  private idsOf({ id, protocol, models }: Source): string[] {
    const found =
      models.length > 0 ? models.map(({ modelId }) => modelId) : currentModels[protocol];
    const added = this.stored.added.map(splitModelName).filter((ids) => ids.providerId === id);
    return [...new Set([...(found ?? []), ...added.map(({ modelId }) => modelId)])];
  }

  /** A model as it is before the owner's settings. */
  private async describe(name: string): Promise<Entry | undefined> {
    const ids = splitModelName(name);
    if (name === digest) {
      return { model: create(ModelSchema, { ...ids, enabled: true, price: {} }), costOf: () => 0 };
    }
    const source = this.sources.find(({ id }) => id === ids.providerId);
    if (!source || !ids.modelId) return undefined;
    const listing = await findListing(source, ids.modelId);
    // A maker's older models and dated snapshots are not listed, but can be named.
    const isMakers = listing && source.models.length === 0;
    if (!isMakers && !this.idsOf(source).includes(ids.modelId)) return undefined;
    const found = source.models.find(({ modelId }) => modelId === ids.modelId);
    const model = create(ModelSchema, {
      ...ids,
      enabled: true,
      languageModel: true,
      thinkingLevels: found?.thinkingLevels.length
        ? found.thinkingLevels
        : knownThinkingLevels(source.protocol, ids.modelId),
      contextWindow: found?.contextWindow ?? listing?.contextWindow ?? knownWindow(ids.modelId),
      price: listing?.price,
      remote: found?.remote || isRemote(source, ids.modelId),
    });
    return { model, source, costOf: (tokens) => listing?.costOf(tokens) };
  }
}

function isRemote({ protocol, url }: Source, modelId: string): boolean {
  const { name } = endpointOf(new URL(url));
  const isThisMachine = isIP(name) ? classify(name) === "loopback" : name === "localhost";
  return !isThisMachine || (protocol === Protocol.OLLAMA && ollamaCloudModels.test(modelId));
}

/** What a call that uses these tokens counts toward the daily caps. */
export function spendOf({ model, costOf }: Entry, tokens: Tokens, usd = costOf(tokens)): Spend {
  return {
    usd: usd ?? 0,
    tokens: hasTokenCap(model) ? tokens.input + tokens.output : 0,
  };
}

export function notConfigured(name: string): Error {
  return refusal("MODEL_UNAVAILABLE", `${name} is not configured.`, nextStep("LIST_MODELS"));
}

/** An unknown window is taken to be the smallest in common use, since some servers cut silently. */
export function windowOf({ contextWindow, languageModel }: Model): number {
  return languageModel ? (contextWindow ?? 4096) : Number.POSITIVE_INFINITY;
}

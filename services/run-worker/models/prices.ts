import QuickLRU from "quick-lru";
import { type Price, Protocol } from "#proto/errand/model/v1/model_service";

/** What one call used. The cached tokens are a part of `input`. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

type Rates = Pick<Price, "input" | "output">;

export interface Listing {
  contextWindow?: number;
  price: Rates;
  /** In US dollars, with the provider's cache rates and tiers. */
  costOf(tokens: Tokens): number;
}

const makers: Partial<Record<Protocol, string>> = {
  [Protocol.ANTHROPIC]: "anthropic",
  [Protocol.OPENAI]: "openai",
};

let table: Promise<typeof import("@pydantic/genai-prices")> | undefined;

/** Every run looks its model up, and the table is slow to search. A price can depend on the date and the hour. */
const listings = new QuickLRU<string, Promise<Listing | undefined>>({
  maxSize: 1000,
  maxAge: 10_000,
});

/** A model's entry in the price table that ships with Errand. Nothing is fetched. */
export function findListing(
  { protocol, url }: { protocol: Protocol; url: string },
  modelId: string,
): Promise<Listing | undefined> {
  const key = JSON.stringify([protocol, url, modelId]);
  const known = listings.get(key);
  if (known) return known;
  const listing = searchTable(protocol, url, modelId);
  listings.set(key, listing);
  return listing;
}

async function searchTable(
  protocol: Protocol,
  url: string,
  modelId: string,
): Promise<Listing | undefined> {
  table ??= import("@pydantic/genai-prices");
  const { calcPrice, findProvider } = await table;
  const providerId = makers[protocol] ?? findProvider({ providerApiUrl: url })?.id;
  if (!providerId) return undefined;
  const calculate = ({ input, output, cacheRead = 0, cacheWrite = 0 }: Tokens) => {
    const cached = { cache_read_tokens: cacheRead, cache_write_tokens: cacheWrite };
    const usage = { input_tokens: input, output_tokens: output, ...cached };
    // Gemini lists its models as "models/gemini-…".
    return calcPrice(usage, modelId.replace(/^models\//, ""), { providerId });
  };
  // A thousand tokens lie in every model's first tier.
  const sample = calculate({ input: 1000, output: 1000 });
  if (!sample) return undefined;
  const perMillion = (usd: number) => Number((usd * 1000).toPrecision(6));
  return {
    contextWindow: sample.model.context_window,
    price: { input: perMillion(sample.input_price), output: perMillion(sample.output_price) },
    costOf: (tokens) => calculate(tokens)?.total_price ?? 0,
  };
}

export function costAt(price: Rates, { input, output }: Tokens): number {
  return (input * price.input + output * price.output) / 1e6;
}

import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";
import type * as Prices from "@pydantic/genai-prices";
import { type ModelConfig, presetOf, type ProviderConfig, traitsOf } from "../../schema/config/providers.ts";
import type { Usage } from "../../schema/turn.ts";

export interface ModelFacts {
  /** In tokens, when it is known. */
  contextWindow: number | undefined;
  images: boolean;
  /** Whether the model takes a PDF itself. Others are given its text. */
  pdfs: boolean;
  /** In US dollars, or null when the price or the usage is unknown. */
  cost(usage: Usage | null): number | null;
}

/** Ollama allocates the window that a request asks for, and 4,096 tokens if it does not ask. */
export const ollamaWindow = 32_768;

const require = createRequire(import.meta.url);
let library: typeof Prices | undefined;

// Finding that a model is not listed takes a search of them all.
const unlisted = new LRUCache<string, true>({ max: 1000 });

function lookUp(provider: ProviderConfig, name: string, usage: Prices.Usage): Prices.PriceCalculationResult {
  const key = `${provider.preset} ${provider.baseUrl} ${name}`;
  if (unlisted.has(key)) return null;
  library ??= require("@pydantic/genai-prices") as typeof Prices;
  // A server that the library does not know is taken for a gateway to the model's maker.
  const providerId = presetOf(provider)?.catalog ?? library.findProvider({ providerApiUrl: provider.baseUrl })?.id;
  const found = library.calcPrice(usage, name, { providerId });
  if (!found) unlisted.set(key, true);
  return found;
}

function costAt(price: NonNullable<ModelConfig["price"]>, usage: Usage): number {
  const [read, written] = [usage.cacheReadTokens ?? 0, usage.cacheWriteTokens ?? 0];
  const input = Math.max(usage.inputTokens - read - written, 0) * price.input;
  const cached = read * (price.cacheRead ?? price.input) + written * (price.cacheWrite ?? price.input);
  return (input + cached + usage.outputTokens * price.output) / 1e6;
}

/** What the config says about a model and, where it is silent, what the price library does. Uses no network. */
export function modelFacts({ provider, name }: { provider: ProviderConfig; name: string }): ModelFacts {
  const { contextWindow, price } = provider.models[name] ?? {};
  const { images = true, pdfs = true } = traitsOf(provider, name);
  const ollama = provider.protocol === "ollama";
  const free = ollama || provider.protocol === "demo" || presetOf(provider)?.free;
  return {
    get contextWindow() {
      if (contextWindow || free) return contextWindow ?? (ollama ? ollamaWindow : undefined);
      return lookUp(provider, name, {})?.model.context_window;
    },
    images,
    pdfs: pdfs && !ollama,
    cost(usage) {
      if (!usage) return null;
      if (price || free || provider.subscription) return price ? costAt(price, usage) : 0;
      const [read, written] = [usage.cacheReadTokens ?? 0, usage.cacheWriteTokens ?? 0];
      const counts = {
        // The library throws when the parts exceed the whole, and some servers count cache writes twice.
        input_tokens: Math.max(usage.inputTokens, read + written),
        cache_read_tokens: read,
        cache_write_tokens: written,
        output_tokens: usage.outputTokens,
      };
      return lookUp(provider, name, counts)?.total_price ?? null;
    },
  };
}

import { calcPrice } from "@pydantic/genai-prices";
import type { Bill } from "../../infra/stores/model-requests.ts";
import type { Config } from "../../schema/config.ts";
import { presetOf } from "../../schema/config/providers.ts";
import type { MediaKind } from "../../schema/media.ts";
import { modelFacts } from "../providers/model-facts.ts";
import type { ResolvedModel } from "../routing/models.ts";
import type { Item } from "./items.ts";
import { type Answer, defaultSeconds, type Tokens } from "./maker.ts";

/** What budgets are charged for an image or a second whose price is unknown. They must not take it for free. */
const assumedUsd: Record<MediaKind, number> = { image: 0.1, video: 0.15 };

const isCount = (value: number) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;

function listedPrice({ provider, name }: ResolvedModel, kind: MediaKind, tokens: Tokens) {
  const { input, output, inputImage, outputMedia } = tokens;
  const counts = {
    input_tokens: input,
    output_tokens: output,
    input_image_tokens: Math.min(inputImage, input),
    [`output_${kind}_tokens`]: Math.min(outputMedia, output),
  };
  return calcPrice(counts, name, { providerId: presetOf(provider)?.catalog })?.total_price ?? null;
}

/** Without an answer, it is the bill of a request whose end was never learned. */
export function billFor(config: Config, model: ResolvedModel, { kind, request }: Item, answer?: Answer): Bill {
  const units = answer && "refusal" in answer ? 0 : kind === "video" ? (request.seconds ?? defaultSeconds) : 1;
  const tokens = answer?.tokens && Object.values(answer.tokens).every(isCount) ? answer.tokens : undefined;
  const uncounted = { cacheReadTokens: null, cacheWriteTokens: null, reasoningTokens: null };
  const usage = tokens ? { inputTokens: tokens.input, outputTokens: tokens.output, ...uncounted } : null;
  const unitPrice = config.media.prices[model.ref];
  const byTokens = () =>
    tokens && !model.settings.price ? listedPrice(model, kind, tokens) : modelFacts(model).cost(usage);
  const costUsd = unitPrice === undefined ? byTokens() : unitPrice * units;
  const chargedTokens = tokens ? tokens.input + tokens.output : 0;
  return { usage, costUsd: answer ? costUsd : null, chargedTokens, chargedUsd: costUsd ?? assumedUsd[kind] * units };
}

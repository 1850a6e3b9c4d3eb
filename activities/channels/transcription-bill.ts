import { calcPrice } from "@pydantic/genai-prices";
import { z } from "zod";
import type { Bill } from "../../infra/stores/model-requests.ts";
import type { Config } from "../../schema/config.ts";
import { presetOf } from "../../schema/config/providers.ts";
import { modelFacts } from "../providers/model-facts.ts";
import type { ResolvedModel } from "../routing/models.ts";

const count = z.int32().nonnegative();
const inSeconds = z.object({ seconds: z.number().nonnegative().max(86_400) });
const inTokens = z.object({
  input_tokens: count,
  output_tokens: count,
  input_token_details: z.object({ audio_tokens: count }).optional().catch(undefined),
});

/** Of a transcript in UTF-8. It is about the same in English and in Chinese. */
const bytesPerSecond = 15;

/** A model is paid by the second or by the token. Where it reports neither, budgets go by the transcript's length. */
export function billFor(config: Config, model: ResolvedModel, transcript: string, reported: unknown): Bill {
  const { provider, name, ref, settings } = model;
  const { catalog: providerId, free } = presetOf(provider) ?? {};
  // The library gives 0 for a count in the other unit.
  const listed = (counts: Record<string, number>) =>
    free ? 0 : calcPrice(counts, name, { providerId })?.total_price || null;
  const perSecond = config.media.prices[ref];
  const bySeconds = (seconds: number) =>
    perSecond === undefined ? listed({ audio_seconds: seconds }) : perSecond * seconds;

  const [timed, tokens] = [inSeconds.safeParse(reported).data, inTokens.safeParse(reported).data];
  const estimate = () => bySeconds(Buffer.byteLength(transcript) / bytesPerSecond) ?? 0;
  if (!tokens) {
    const costUsd = timed ? bySeconds(timed.seconds) : null;
    return { usage: null, costUsd, chargedTokens: Math.ceil(transcript.length / 4), chargedUsd: costUsd ?? estimate() };
  }
  const { input_tokens, output_tokens, input_token_details: details } = tokens;
  const uncounted = { cacheReadTokens: null, cacheWriteTokens: null, reasoningTokens: null };
  const usage = { inputTokens: input_tokens, outputTokens: output_tokens, ...uncounted };
  const input_audio_tokens = Math.min(details?.audio_tokens ?? input_tokens, input_tokens);
  const costUsd = settings.price
    ? modelFacts(model).cost(usage)
    : listed({ input_tokens, output_tokens, input_audio_tokens });
  return { usage, costUsd, chargedTokens: input_tokens + output_tokens, chargedUsd: costUsd ?? estimate() };
}

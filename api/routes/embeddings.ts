import { embedTexts } from "../../activities/providers/embed-texts.ts";
import { ModelError } from "../../activities/providers/failure.ts";
import { loadEmbedder } from "../../activities/providers/load-provider.ts";
import { requireModel } from "../../activities/routing/check-names.ts";
import { embeddings, embeddingsBody } from "../../schema/embedding.ts";
import { Refusal } from "../../schema/refusal.ts";
import { route } from "../route.ts";

const statuses: Record<string, Refusal["status"]> = {
  budget_exceeded: 403,
  user_suspended: 403,
  context_overflow: 400,
  invalid_request: 400,
  rate_limit: 429,
};

/** The provider's own words are for operators, in the request log. */
function refuse(error: unknown, signal: AbortSignal): never {
  if (signal.aborted) throw new Refusal(503, "unavailable", "The call was interrupted. Try again.");
  if (!(error instanceof ModelError)) throw error;
  throw new Refusal(
    statuses[error.reason] ?? 502,
    error.reason,
    `There are no embeddings: ${error.reason.replaceAll("_", " ")}.`,
  );
}

const toBase64 = (vector: number[]) => Buffer.from(Float32Array.from(vector).buffer).toString("base64");

export const embeddingRoutes = [
  route({
    method: "post",
    path: "/v1/embeddings",
    summary: "Turn texts into vectors, with any provider's embedding model",
    body: embeddingsBody,
    returns: embeddings,
    // The call changes nothing, and must not hold an Idempotency-Key's transaction open while a provider works.
    handle: async () => null,
    async respond(_, call) {
      const { body, caller, config, signal } = call;
      const model = requireModel(config.current, "model", body.model);
      const { protocol } = model.provider;
      const embed = await loadEmbedder(protocol);
      if (!embed) throw new Refusal(400, "invalid_request", `model: The protocol ${protocol} has no embeddings.`);

      const texts = { userId: caller.userId, model, input: [body.input].flat(), dimensions: body.dimensions, signal };
      const { vectors, tokens } = await embedTexts(call, embed, texts).catch((error) => refuse(error, signal));
      const encode = (vector: number[]) => (body.encoding_format === "base64" ? toBase64(vector) : vector);
      return call.http.json({
        object: "list",
        model: model.ref,
        data: vectors.map((vector, index) => ({ object: "embedding", index, embedding: encode(vector) })),
        usage: { prompt_tokens: tokens, total_tokens: tokens },
      });
    },
  }),
];

import { openaiClient, sentThrough } from "../providers/openai-client.ts";
import type { Maker } from "./maker.ts";

const sizes = { square: "1024x1024", landscape: "1536x1024", portrait: "1024x1536" };

export const makeImage: Maker = async ({ provider, name: model }, { prompt, shape, references }, transport) => {
  const client = openaiClient(provider).images;
  const body = { model, prompt, size: shape && sizes[shape] };
  const images = references.map((file) => ({
    image_url: `data:${file.mediaType};base64,${file.data.toString("base64")}`,
  }));
  const { data, usage } = await (images.length > 0
    ? client.edit({ ...body, images }, sentThrough(transport))
    : client.generate(body, sentThrough(transport)));
  const tokens = usage && {
    input: usage.input_tokens,
    output: usage.output_tokens,
    inputImage: usage.input_tokens_details?.image_tokens ?? 0,
    outputMedia: usage.output_tokens_details?.image_tokens ?? usage.output_tokens,
  };
  const encoded = data?.[0]?.b64_json;
  return encoded ? { tokens, data: Buffer.from(encoded, "base64") } : { tokens, refusal: "The answer held no image." };
};

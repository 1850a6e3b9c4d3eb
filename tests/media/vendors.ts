// The image and video routes of OpenAI and Gemini. They refuse any field that the SDKs' own types do not have.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { png } from "../providers/sample-files.ts";
import { listen } from "../support/listen.ts";

export const mp4 = Buffer.from("\0\0\0\x18ftypmp42 a film");

const only = z.strictObject;
const image = only({
  model: z.string().startsWith("gpt-image"),
  prompt: z.string(),
  size: z.enum(["1024x1024", "1536x1024", "1024x1536"]).optional(),
});
const references = z.array(only({ image_url: z.string().regex(/^data:image\/\w+;base64,/) })).min(1);
const part = z.union([
  only({ text: z.string() }),
  only({ inlineData: only({ mimeType: z.string(), data: z.base64() }) }),
]);
const bodies = {
  "images/generations": image,
  "images/edits": image.extend({ images: references }),
  generateContent: only({
    contents: z.tuple([only({ role: z.literal("user"), parts: z.array(part) })]),
    generationConfig: only({
      responseModalities: z.array(z.enum(["TEXT", "IMAGE"])).refine((all) => all.includes("IMAGE")),
      imageConfig: only({ aspectRatio: z.enum(["1:1", "16:9", "9:16"]) }).optional(),
    }),
  }),
  interactions: only({
    model: z.string().startsWith("gemini-omni"),
    background: z.literal(true),
    input: z.array(
      z.union([
        only({ type: z.literal("text"), text: z.string() }),
        only({ type: z.literal("image"), mime_type: z.string(), data: z.base64() }),
      ]),
    ),
    response_format: only({
      type: z.literal("video"),
      delivery: z.literal("inline"),
      duration: z.string().regex(/^\d+s$/),
      aspect_ratio: z.enum(["16:9", "9:16"]).optional(),
    }),
  }),
};

const madeVideo = {
  status: "completed",
  steps: [{ type: "model_output", content: [{ type: "video", mime_type: "video/mp4", data: mp4.toString("base64") }] }],
  usage: {
    total_input_tokens: 0,
    total_output_tokens: 20_000,
    output_tokens_by_modality: [{ modality: "video", tokens: 20_000 }],
  },
};
const imageTokens = [{ modality: "IMAGE", tokenCount: 1000 }];

/**
 * `paid` lists the requests that would cost money. `on(prompt, act)` runs before such a request is answered, and may give
 * `{ status, body }` to answer with, `{ data }` for another image, or "drop" to cut the connection.
 */
export async function startVendors() {
  const [paid, polls, acts, videos] = [[], [], new Map(), new Map()];

  async function answer({ url, method, headers }, raw) {
    const key = url.startsWith("/v1/") ? headers.authorization : headers["x-goog-api-key"];
    if (!["Bearer dummy-openai-key", "dummy-google-key"].includes(key)) return { status: 401 };
    const [, film, cancel] = /^\/v1beta\/interactions\/v(\d+)(\/cancel)?(\?|$)/.exec(url) ?? [];
    if (film) {
      const { prompt } = paid[film];
      if (cancel && method === "POST") videos.set(prompt, { status: "cancelled" });
      else polls.push(prompt);
      return { body: { id: `v${film}`, status: "in_progress", ...videos.get(prompt) } };
    }
    const route = /^\/v1\/(images\/\w+)$|^\/v1beta\/(?:models\/[\w.-]+:)?(\w+)$/.exec(url)?.findLast(Boolean);
    const { data: body, error } = bodies[route]?.safeParse(JSON.parse(raw)) ?? { error: `No route ${url}` };
    if (error) return { status: 400, body: { error: { message: String(error) } } };
    const prompt = body.prompt ?? body.input?.at(-1).text ?? body.contents[0].parts.at(-1).text;
    const number = paid.push({ route, prompt, body }) - 1;
    const other = await acts.get(prompt)?.();
    if (other && !other.data) return other;
    const data = other?.data ?? png;
    if (body.input) return { body: { id: `v${number}`, status: "in_progress" } };
    if (body.prompt) {
      const usage = {
        input_tokens: 10,
        input_tokens_details: { image_tokens: 0, text_tokens: 10 },
        output_tokens: 1000,
      };
      return { body: { created: 1, data: [{ b64_json: data }], usage } };
    }
    const parts = [{ text: "Here." }, { inlineData: { mimeType: "image/png", data } }];
    const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 1000, candidatesTokensDetails: imageTokens };
    return { body: { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata } };
  }

  const server = createServer(async (request, response) => {
    const given = await answer(request, await text(request));
    if (given === "drop") return response.destroy();
    const { status = 200, body = {}, headers } = given;
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body));
  });
  const { url, close } = await listen(server);
  return {
    paid,
    polls,
    times: (prompt) => paid.filter((each) => each.prompt === prompt).length,
    on: (prompt, act) => acts.set(prompt, act),
    finishVideo: (prompt, ending = madeVideo) => videos.set(prompt, ending),
    config: {
      providers: {
        google: { preset: "gemini", baseUrl: url, apiKey: "dummy-google-key" },
        openai: { preset: "openai", baseUrl: `${url}/v1`, apiKey: "dummy-openai-key" },
      },
      media: { pollEvery: "100ms", concurrency: 2 },
    },
    close,
  };
}

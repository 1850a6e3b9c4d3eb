import type { ModalityTokenCount } from "@google/genai";
import type { ProviderConfig } from "../../schema/config.ts";
import { newClient } from "../providers/gemini.ts";
import type { Transport } from "../providers/provider.ts";
import { type Answer, defaultSeconds, type Maker } from "./maker.ts";

const ratios = { square: "1:1", landscape: "16:9", portrait: "9:16" };
const ofImages = (counts?: ModalityTokenCount[]) => counts?.find((each) => `${each.modality}` === "IMAGE")?.tokenCount;

export const makeImage: Maker = async ({ provider, name: model }, { prompt, shape, references }, transport) => {
  const files = references.map((file) => ({
    inlineData: { mimeType: file.mediaType, data: file.data.toString("base64") },
  }));
  const answer = await newClient(provider, transport.fetch).models.generateContent({
    model,
    contents: [{ role: "user", parts: [...files, { text: prompt }] }],
    config: {
      responseModalities: ["TEXT", "IMAGE"],
      imageConfig: shape && { aspectRatio: ratios[shape] },
      automaticContinuation: false,
      abortSignal: transport.signal,
    },
  });
  const [candidate] = answer.candidates ?? [];
  // A model that thinks shows drafts first.
  const parts = candidate?.content?.parts?.filter(({ thought }) => !thought) ?? [];
  const encoded = parts.findLast(({ inlineData }) => inlineData)?.inlineData?.data;
  const usage = answer.usageMetadata;
  const tokens = usage && {
    input: usage.promptTokenCount ?? 0,
    output: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
    inputImage: ofImages(usage.promptTokensDetails) ?? 0,
    outputMedia: ofImages(usage.candidatesTokensDetails) ?? (encoded ? (usage.candidatesTokenCount ?? 0) : 0),
  };
  if (encoded) return { tokens, data: Buffer.from(encoded, "base64") };
  const reason = answer.promptFeedback?.blockReason ?? candidate?.finishReason ?? "no reason given";
  return { tokens, refusal: `The model made no image (${reason}). ${parts.map(({ text }) => text).join("")}`.trim() };
};

/** The SDK's `generateVideos` serves only Vertex. Interactions call their client's fetch with a whole Request. */
const interactionsOf = (provider: ProviderConfig, { fetch }: Transport) =>
  newClient(provider, async (...given) => {
    const request = new Request(...given);
    const { url, method, headers } = request;
    return fetch(url, { method, headers, body: (await request.text()) || undefined });
  }).interactions;

// They also retry unless told not to.
const once = { retries: { strategy: "none" } } as const;

export const startVideo: Maker = async ({ provider, name: model }, order, transport) => {
  const { prompt, shape, references, seconds = defaultSeconds } = order;
  const images = references.map(({ mediaType, data }) => ({
    type: "image" as const,
    mime_type: mediaType,
    data: data.toString("base64"),
  }));
  const { id } = await interactionsOf(provider, transport).create(
    {
      model,
      background: true,
      input: [...images, { type: "text", text: prompt }],
      response_format: {
        type: "video",
        delivery: "inline",
        duration: `${seconds}s`,
        aspect_ratio: shape && ratios[shape],
      },
    },
    once,
  );
  return id ? { operation: id } : { refusal: "The answer named no interaction." };
};

/** Costs nothing, and gives nothing until the video has ended. */
export async function pollVideo(
  provider: ProviderConfig,
  { id, cancel }: { id: string; cancel: boolean },
  transport: Transport,
): Promise<Answer | undefined> {
  const interactions = interactionsOf(provider, transport);
  // One that has ended refuses this, and is then kept.
  if (cancel) await interactions.cancel(id, {}, once).catch(() => {});
  const { status, usage, errors = [], output_video: video, output_text: text } = await interactions.get(id, {}, once);
  if (["queued", "in_progress"].includes(status)) return undefined;
  const tokens = usage && {
    input: usage.total_input_tokens ?? 0,
    output: (usage.total_output_tokens ?? 0) + (usage.total_thought_tokens ?? 0),
    inputImage: 0,
    outputMedia:
      usage.output_tokens_by_modality?.find(({ modality }) => modality === "video")?.tokens ??
      (video ? (usage.total_output_tokens ?? 0) : 0),
  };
  if (video?.data) return { tokens, data: Buffer.from(video.data, "base64") };
  const reasons = [...errors.map(({ message }) => message), text].join(" ");
  return { tokens, refusal: `The model made no video (${status}). ${reasons}`.trim() };
}

import type { Config } from "../../schema/config.ts";
import type { MediaKind } from "../../schema/media.ts";
import { Refusal } from "../../schema/refusal.ts";
import { findModel, type ResolvedModel } from "../routing/models.ts";

const usual: Record<MediaKind, Record<string, string>> = {
  image: { gemini: "gemini-3.1-flash-image", openai: "gpt-image-2.5-flare" },
  video: { gemini: "gemini-omni-flash-preview" },
};
const protocols: Record<MediaKind, string[]> = {
  image: ["gemini", "openai-chat", "openai-responses"],
  video: ["gemini"],
};

/** The config's choice, or else the usual model of the first vendor that has one. */
export const defaultMediaModel = (config: Config, kind: MediaKind): string | undefined =>
  config.media[`${kind}Model`] ??
  Object.entries(config.providers).flatMap(([name, { preset = "", subscription }]) =>
    usual[kind][preset] && !subscription ? [`${name}/${usual[kind][preset]}`] : [],
  )[0];

export function mediaModel(config: Config, kind: MediaKind, choice?: string): ResolvedModel {
  const standard = defaultMediaModel(config, kind);
  const ref = choice ?? standard;
  const refuse = (message: string) => new Refusal(400, "invalid_request", `model: ${message}`);
  if (!ref) throw refuse(`No model makes ${kind}s. Set GEMINI_API_KEY, or media.${kind}Model in the config.`);
  // A provider need not list the default among its models.
  const routing = { ...config.routing, background: standard };
  const model = findModel({ ...config, routing }, ref);
  if (!model?.name) throw refuse(`The config has no model "${ref}".`);
  if (!protocols[kind].includes(model.provider.protocol) || model.provider.subscription) {
    throw refuse(
      `"${ref}" cannot make ${kind}s. That takes an API key and the protocol ${protocols[kind].join(" or ")}.`,
    );
  }
  return model;
}

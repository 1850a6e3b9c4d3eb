import type { ProviderConfig } from "../../schema/config.ts";
import type { Usage } from "../../schema/turn.ts";
import { adaptRequest } from "./adapt-request.ts";
import type { Embedder, Provider, Transport } from "./provider.ts";

const modules: Record<ProviderConfig["protocol"], () => Promise<{ stream: Provider; embed?: Embedder }>> = {
  "openai-chat": () => import("./openai-chat.ts"),
  "openai-responses": () => import("./openai-responses.ts"),
  anthropic: () => import("./anthropic.ts"),
  gemini: () => import("./gemini.ts"),
  bedrock: () => import("./bedrock.ts"),
  ollama: () => import("./ollama.ts"),
  demo: () => import("./demo.ts"),
};

const loaded: Partial<Record<ProviderConfig["protocol"], ReturnType<(typeof modules)["demo"]>>> = {};

/** A vendor's SDK is loaded when a provider first needs it. */
const load = (protocol: ProviderConfig["protocol"]) => (loaded[protocol] ??= modules[protocol]());

/** Adds the provider's headers, and follows no redirect: that would take the key and the prompt to another host. */
export const confined = ({ headers: extra = {} }: ProviderConfig, { signal, fetch, tail }: Transport): Transport => ({
  signal,
  tail,
  fetch(url, init) {
    const headers = new Headers(init?.headers);
    for (const [name, value] of Object.entries(extra)) headers.set(name, value);
    return fetch(url, { ...init, headers, signal: init?.signal ?? signal, redirect: "manual" });
  },
});

/** Counts that are no counts are unknown, and must not reach prices and budgets. */
function believable(usage: Usage | null): Usage | null {
  const isCount = (value: unknown) => Number.isInteger(value) && Number(value) >= 0 && Number(value) < 2 ** 31;
  return usage &&
    isCount(usage.inputTokens) &&
    isCount(usage.outputTokens) &&
    Object.values(usage).every((count) => count === null || isCount(count))
    ? usage
    : null;
}

export async function loadProvider(protocol: ProviderConfig["protocol"]): Promise<Provider> {
  const { stream } = await load(protocol);
  return async function* (settings, given, transport) {
    const { request, restore } = adaptRequest(settings, given);
    for await (const event of stream(settings, request, confined(settings, transport))) {
      if (event.type === "finish") yield { ...event, usage: believable(event.usage) };
      else yield event.type === "tool_call" ? restore(event) : event;
    }
  };
}

/** Gives nothing for a protocol without embeddings. */
export async function loadEmbedder(protocol: ProviderConfig["protocol"]): Promise<Embedder | undefined> {
  const { embed } = await load(protocol);
  return embed && ((settings, request, transport) => embed(settings, request, confined(settings, transport)));
}

import { z } from "zod";
import type { ProviderConfig } from "../../schema/config/providers.ts";

interface Probe {
  url: string;
  /** Absent where no key lists the models, so that only the address is tried. */
  headers?: Record<string, string>;
}

function probeFor({ protocol, preset, baseUrl, apiKey, region, headers }: ProviderConfig): Probe {
  const base = baseUrl?.replace(/\/+$/, "");
  const keyed = (path: string, name: string, prefix = "", more = {}) => ({
    url: base + path,
    headers: { ...(apiKey && { [name]: prefix + apiKey }), ...more, ...headers },
  });
  if (preset === "vertex") return { url: base ?? "https://aiplatform.googleapis.com" };
  switch (protocol) {
    case "bedrock":
      return { url: base ?? `https://bedrock-runtime.${region ?? "us-east-1"}.amazonaws.com` };
    case "anthropic":
      return keyed("/v1/models?limit=1000", "x-api-key", "", { "anthropic-version": "2023-06-01" });
    case "gemini":
      return keyed("/v1beta/models?pageSize=1000", "x-goog-api-key");
    case "ollama":
      return keyed("/api/tags", "authorization", "Bearer ");
    default:
      return keyed("/models", "authorization", "Bearer ");
  }
}

const withIds = z.array(z.object({ id: z.string() }).transform(({ id }) => id));
const withNames = z.array(z.object({ name: z.string() }).transform(({ name }) => name));
const modelList = z.union([
  z.object({ data: withIds }).transform(({ data }) => data),
  z.object({ models: withNames }).transform(({ models }) => models),
  withIds,
]);

export type Listing =
  | { kind: "listed"; names: string[] }
  /** The server answers, but has no list to give. */
  | { kind: "unlisted" }
  | { kind: "refused"; status: number }
  | { kind: "unexpected"; status: number };

export const addressOf = (settings: ProviderConfig): string => new URL(probeFor(settings).url).origin;

/** Asks a provider for its models, which costs nothing. Throws when it cannot be reached. */
export async function listModels(settings: ProviderConfig, signal: AbortSignal): Promise<Listing> {
  const { url, headers } = probeFor(settings);
  // A redirect would take the key to another host.
  const response = await fetch(url, { headers, signal, redirect: "manual" });
  const { status } = response;
  const body = await response.text();
  if (!headers) return { kind: "unlisted" };
  // Gemini and xAI answer a wrong key with a 400.
  if (status === 401 || status === 403 || (status === 400 && /api.?key/i.test(body)))
    return { kind: "refused", status };
  const listed = await Promise.try(() => modelList.parse(JSON.parse(body))).catch(() => undefined);
  if (!response.ok || !listed) return { kind: "unexpected", status };
  // Azure lists base models, while requests name deployments.
  if (settings.preset === "azure") return { kind: "unlisted" };
  return { kind: "listed", names: listed.map((name) => name.replace(/^models\//, "")) };
}

import type { Config } from "../../schema/config.ts";
import { presetOf, presets, provider, type ProviderConfig } from "../../schema/config/providers.ts";
import { describeIssues } from "../../schema/refusal.ts";

type Env = NodeJS.ProcessEnv;

/** A key from the environment goes only to its vendor's own address, or to the one that the environment gives. */
function withKey(settings: ProviderConfig, env: Env): ProviderConfig {
  const { variable, baseUrl } = presetOf(settings) ?? {};
  if (!variable || settings.apiKey !== undefined || settings.credentials || settings.subscription) return settings;
  const own =
    [baseUrl, env[`${variable}_BASE_URL`]].some((url) => url && url === settings.baseUrl) ||
    settings.baseUrl === undefined ||
    (settings.preset === "azure" && new URL(settings.baseUrl).hostname.endsWith(".azure.com"));
  return own ? { ...settings, apiKey: env[`${variable}_API_KEY`]?.trim() || undefined } : settings;
}

function fromEnvironment(env: Env): [string, ProviderConfig][] {
  return Object.entries(presets).flatMap(([preset, { variable, model }]) => {
    const apiKey = variable && model && env[`${variable}_API_KEY`];
    if (!apiKey) return [];
    const baseUrl = env[`${variable}_BASE_URL`] || undefined;
    // Most servers that stand in for OpenAI speak only Chat Completions.
    const protocol = preset === "openai" && baseUrl ? "openai-chat" : undefined;
    const { data, error } = provider.safeParse({ preset, protocol, apiKey, baseUrl });
    if (error) throw new Error(`${variable}_API_KEY or ${variable}_BASE_URL: ${describeIssues(error.issues)}`);
    return [[preset, data]];
  });
}

/**
 * With no provider in the config, each vendor key in the environment sets one up, and without any the offline
 * demo answers. With no priority list, the models rank in the order in which they are named.
 */
export function withDefaultProviders(config: Config, env: Env): Config {
  let entries = Object.entries(config.providers);
  if (entries.length === 0) entries = fromEnvironment(env);
  if (entries.length === 0) entries = [["demo", { protocol: "demo", models: { offline: {} } }]];

  const ranked = entries.flatMap(([name, settings]) => {
    const listed = Object.keys(settings.models).filter((model) => !/embed/i.test(model));
    const usual = settings.usualModel;
    return (listed.length === 0 && usual ? [usual] : listed).map((model) => `${name}/${model}`);
  });
  const providers = Object.fromEntries(entries.map(([name, settings]) => [name, withKey(settings, env)]));
  const priority = config.routing.priority.length > 0 ? config.routing.priority : ranked;
  return { ...config, providers, routing: { ...config.routing, priority } };
}

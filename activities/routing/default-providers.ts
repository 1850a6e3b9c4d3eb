import type { Config, ProviderConfig } from "../../schema/config.ts";

const vendors = [
  { name: "openai", protocol: "openai-chat", variable: "OPENAI", model: "gpt-5.5" },
  { name: "anthropic", protocol: "anthropic", variable: "ANTHROPIC", model: "claude-sonnet-5-6" },
  { name: "gemini", protocol: "gemini", variable: "GEMINI", model: "gemini-3.8-flash" },
] as const;

/**
 * With no provider in the config, each vendor key in the environment sets one up, and without any the offline
 * demo answers. With no priority list, the models rank in the order in which they are named.
 */
export function withDefaultProviders(config: Config, env: NodeJS.ProcessEnv): Config {
  const providers: Record<string, ProviderConfig> = { ...config.providers };
  const ranked = Object.entries(providers).flatMap(([name, { models }]) =>
    Object.keys(models).map((model) => `${name}/${model}`),
  );
  for (const { name, protocol, variable, model } of Object.keys(providers).length === 0 ? vendors : []) {
    const apiKey = env[`${variable}_API_KEY`];
    if (!apiKey) continue;
    providers[name] = { protocol, apiKey, baseUrl: env[`${variable}_BASE_URL`] || undefined, models: {} };
    ranked.push(`${name}/${model}`);
  }
  if (Object.keys(providers).length === 0) {
    providers.demo = { protocol: "demo", models: { offline: {} } };
    ranked.push("demo/offline");
  }
  const priority = config.routing.priority.length > 0 ? config.routing.priority : ranked;
  return { ...config, providers, routing: { ...config.routing, priority } };
}

import type { ProviderConfig } from "../../schema/config.ts";
import type { Provider } from "./provider.ts";

const modules = {
  "openai-chat": () => import("./openai-chat.ts"),
  anthropic: () => import("./anthropic.ts"),
  gemini: () => import("./gemini.ts"),
  demo: () => import("./demo.ts"),
} satisfies Record<ProviderConfig["protocol"], () => Promise<{ stream: Provider }>>;

const loaded = new Map<string, Promise<Provider>>();

/** A vendor's SDK is loaded when a provider first needs it. */
export function loadProvider(protocol: ProviderConfig["protocol"]): Promise<Provider> {
  if (!loaded.has(protocol))
    loaded.set(
      protocol,
      modules[protocol]().then(({ stream }) => stream),
    );
  return loaded.get(protocol)!;
}

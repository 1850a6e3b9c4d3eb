import { findAgent } from "../../activities/routing/models.ts";
import manifest from "../../package.json" with { type: "json" };
import { found } from "../../schema/refusal.ts";
import { linkBase } from "../link-base.ts";
import type { Call } from "../route.ts";

export function agentCard({ config, http }: Call, name: string) {
  const { description = `The agent "${name}".` } = found(findAgent(config.current, name), "agent", name);
  const base = linkBase({ config, http });
  const images = ["png", "jpeg", "gif", "webp"].map((format) => `image/${format}`);
  return {
    name,
    description,
    version: manifest.version,
    supportedInterfaces: [{ url: `${base}/v1/a2a/${name}`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: true, pushNotifications: false },
    securitySchemes: { key: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
    securityRequirements: [{ schemes: { key: { list: [] } } }],
    defaultInputModes: ["text/plain", "application/json", "application/pdf", ...images],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: name, name, description, tags: ["chat"] }],
  };
}

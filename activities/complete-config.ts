import type { Config } from "../schema/config.ts";
import { channelFaults } from "./channels/check.ts";
import { withDefaultProviders } from "./routing/default-providers.ts";
import { describeUnknownModel, findModel, namedModels } from "./routing/models.ts";
import { namesSomeTool } from "./tools/catalog/check-entry.ts";

/** Adds the default providers, and checks the names that point at other parts of the config. */
export function completeConfig(parsed: Config, env = process.env): Config {
  const config = withDefaultProviders(parsed, env);
  const faults = channelFaults(config);
  for (const [path, ref] of namedModels(config)) {
    if (!findModel(config, ref)) faults.push(`${path}: ${describeUnknownModel(config, ref)}`);
  }
  if (config.routing.priority.length === 0 && !config.agents.main?.model) {
    faults.push('routing.priority: Name a model, such as ["provider/model"].');
  }
  for (const [name, agent] of Object.entries(config.agents)) {
    agent.tools?.forEach((tool, index) => {
      if (!namesSomeTool(config, tool)) faults.push(`agents.${name}.tools.${index}: There is no tool "${tool}".`);
    });
  }
  if (faults.length > 0) throw new Error(faults.join(" "));
  return config;
}

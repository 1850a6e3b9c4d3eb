import type { Config } from "../schema/config.ts";
import { withDefaultProviders } from "./routing/default-providers.ts";
import { describeUnknownModel, findModel } from "./routing/models.ts";
import { namesSomeTool } from "./tools/catalog/check-entry.ts";

/** Adds the default providers, and checks the names that point at other parts of the config. */
export function completeConfig(parsed: Config, env = process.env): Config {
  const config = withDefaultProviders(parsed, env);
  const faults: string[] = [];
  const checkModel = (path: string, ref: string | undefined) => {
    if (ref && !findModel(config, ref)) faults.push(`${path}: ${describeUnknownModel(config, ref)}`);
  };

  config.routing.priority.forEach((ref, index) => checkModel(`routing.priority.${index}`, ref));
  if (config.routing.priority.length === 0 && !config.agents.main?.model) {
    faults.push('routing.priority: Name a model, such as ["provider/model"].');
  }
  for (const [name, agent] of Object.entries(config.agents)) {
    checkModel(`agents.${name}.model`, agent.model);
    agent.tools?.forEach((tool, index) => {
      if (!namesSomeTool(config, tool)) faults.push(`agents.${name}.tools.${index}: There is no tool "${tool}".`);
    });
  }
  if (faults.length > 0) throw new Error(faults.join(" "));
  return config;
}

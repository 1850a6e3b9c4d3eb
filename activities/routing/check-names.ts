// Refuses a name in a request that the config lacks.
import type { Config } from "../../schema/config.ts";
import { Refusal } from "../../schema/refusal.ts";
import { describeUnknownModel, findAgent, findModel, type ResolvedModel } from "./models.ts";

export function checkAgent(config: Config, field: string, agent: string | undefined): void {
  if (agent === undefined || findAgent(config, agent)) return;
  const known = Object.keys(config.agents).join(", ");
  throw new Refusal(400, "unknown_agent", `${field}: There is no agent "${agent}". The config has ${known}.`);
}

export function requireModel(config: Config, field: string, ref: string): ResolvedModel {
  const model = findModel(config, ref);
  if (!model) throw new Refusal(400, "unknown_model", `${field}: ${describeUnknownModel(config, ref)}`);
  return model;
}

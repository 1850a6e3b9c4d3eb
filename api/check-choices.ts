import { describeUnknownModel, findAgent, findModel } from "../activities/routing/models.ts";
import { Refusal } from "../schema/refusal.ts";
import type { SessionFields } from "../schema/session.ts";
import type { Call } from "./route.ts";

/** Refuses an agent or a model that the config lacks, and trusted context from anyone but the admin. */
export function checkChoices({ config, caller }: Call, { agent, model, context }: SessionFields): void {
  const { current } = config;
  if (agent !== undefined && !findAgent(current, agent)) {
    const known = Object.keys(current.agents).join(", ");
    throw new Refusal(400, "unknown_agent", `agent: There is no agent "${agent}". The config has ${known}.`);
  }
  if (model && !findModel(current, model)) {
    throw new Refusal(400, "unknown_model", `model: ${describeUnknownModel(current, model)}`);
  }
  if (context && !caller.admin) throw new Refusal(403, "forbidden", "context: Only the admin key can set this.");
}

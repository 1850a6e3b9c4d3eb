import { describeUnknownModel, findAgent, findModel } from "../activities/routing/models.ts";
import { mismatch } from "../activities/runtimes/runtime.ts";
import { Refusal } from "../schema/refusal.ts";
import type { SessionFields } from "../schema/session.ts";
import type { Call } from "./route.ts";

/** Refuses an agent or a model that the config lacks, and trusted context from anyone but the admin. */
export function checkChoices({ config, caller }: Call, { agent, model, runtime, context }: SessionFields): void {
  const { current } = config;
  if (agent !== undefined && !findAgent(current, agent)) {
    const known = Object.keys(current.agents).join(", ");
    throw new Refusal(400, "unknown_agent", `agent: There is no agent "${agent}". The config has ${known}.`);
  }
  if (model && !findModel(current, model)) {
    throw new Refusal(400, "unknown_model", `model: ${describeUnknownModel(current, model)}`);
  }
  const unfit = model && runtime && mismatch(runtime, findModel(current, model)!.provider);
  if (unfit) throw new Refusal(400, "invalid_request", `runtime: ${unfit}`);
  if (context && !caller.admin) throw new Refusal(403, "forbidden", "context: Only the admin key can set this.");
}

import { checkAgent, requireModel } from "../activities/routing/check-names.ts";
import { mismatch } from "../activities/runtimes/runtime.ts";
import { Refusal } from "../schema/refusal.ts";
import type { SessionFields } from "../schema/session.ts";
import type { Call } from "./route.ts";

/** Refuses an agent or a model that the config lacks, and trusted context from anyone but the admin. */
export function checkChoices({ config, caller }: Call, { agent, model, runtime, context }: SessionFields): void {
  const { current } = config;
  checkAgent(current, "agent", agent);
  const chosen = model && requireModel(current, "model", model);
  const unfit = chosen && runtime && mismatch(runtime, chosen.provider);
  if (unfit) throw new Refusal(400, "invalid_request", `runtime: ${unfit}`);
  if (context && !caller.admin) throw new Refusal(403, "forbidden", "context: Only the admin key can set this.");
}

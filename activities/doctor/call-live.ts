import type { Backend } from "../../infra/backend.ts";
import type { LoadedConfig } from "../../infra/config/live-config.ts";
import type { Finding } from "../../schema/doctor.ts";
import { failures } from "../../schema/failure.ts";
import { notice } from "../prompt/compile-messages.ts";
import { ModelError } from "../providers/failure.ts";
import { streamModel } from "../providers/stream-model.ts";
import { askModel } from "../routing/ask-model.ts";
import { chooseModel, describeUnknownModel, findModel } from "../routing/models.ts";
import { failed, ok } from "./check.ts";

const callMs = 60_000;
const request = {
  messages: [notice('This is a test of the connection. Answer with the word "ready".')],
  maxOutputTokens: 256,
};

/** With no server there may be no database, so the call is neither logged nor budgeted. */
async function callDirectly(config: LoadedConfig, ref: string, signal: AbortSignal): Promise<void> {
  const model = findModel(config, ref);
  if (!model) throw new ModelError("model_not_found", describeUnknownModel(config, ref));
  if (model.provider.subscription)
    throw new ModelError("runtime_unavailable", "A subscription is tried only by a running server.");
  const whole = { ...request, model: model.name, system: "", tools: [], toolChoice: "none" as const };
  await Array.fromAsync(streamModel(model.provider, whole, { signal, totalMs: callMs }));
}

/** Makes one small call, to the named model or the main agent's. */
export async function callLive(config: LoadedConfig, named: string | undefined, server?: Backend): Promise<Finding> {
  const model = chooseModel(config, { agent: "main", model: named ?? null, sessionModel: null });
  const subject = `live call ${model}`;
  const late = new AbortController();
  const { signal } = late;
  using _deadline = setTimeout(() => late.abort(new ModelError("timeout", "No answer came in a minute.")), callMs);
  const started = performance.now();
  try {
    const question = { purpose: "doctor", userId: "default", model, request, signal, probe: true };
    await (server ? askModel(server, question) : callDirectly(config, model, signal));
    return ok(subject, `It answered in ${Math.round(performance.now() - started)} ms.`);
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    return failed(subject, `${error.reason}: ${error.message}`, failures[error.reason].hint);
  }
}

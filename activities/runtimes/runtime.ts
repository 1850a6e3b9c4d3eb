import type { Backend } from "../../infra/backend.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { publicSession } from "../../infra/stores/public-sessions.ts";
import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { Config, ProviderConfig } from "../../schema/config.ts";
import type { RuntimeName } from "../../schema/config/runtimes.ts";
import { ModelError } from "../providers/failure.ts";
import { streamModel } from "../providers/stream-model.ts";
import { findAgent, type ResolvedModel } from "../routing/models.ts";

/**
 * Gives a step its answer. All else is the turn's: the journal, permissions, tools, retries and fallback.
 * The native runtime calls the provider, and the other two have their engine do it.
 */
export type Runtime = typeof streamModel;

export interface Purpose {
  name: RuntimeName;
  userId: string;
  sessionId?: string;
  /** Without one, the engine answers once and nothing is kept. */
  turnId?: string;
}

export const runtimeOfCredential = ({ subscription }: ProviderConfig): RuntimeName =>
  subscription ? (subscription.token ? "claude" : "codex") : "native";

/** The message's choice, then the session's, then the agent's. A fallback model goes by its credential alone. */
export const chooseRuntime = (config: Config, state: TurnState, model: ResolvedModel, fallback: boolean): RuntimeName =>
  (fallback ? undefined : (state.runtime ?? findAgent(config, state.agent)?.runtime)) ??
  runtimeOfCredential(model.provider);

/** Why the runtime cannot use the provider, if it cannot. */
export function mismatch(name: RuntimeName, provider: ProviderConfig): string | undefined {
  const own = runtimeOfCredential(provider);
  if (own !== "native" && own !== name) return `A subscription's model runs only on the ${own} runtime.`;
  return name === "claude" && provider.protocol !== "anthropic"
    ? "The claude runtime needs a provider with the anthropic protocol."
    : undefined;
}

type Host = Pick<Backend, "db" | "config">;

async function refusal({ db }: Host, { name, userId, sessionId }: Purpose, provider: ProviderConfig) {
  const { subscription } = provider;
  if (subscription && !subscription.users.includes(userId)) return `"${userId}" is not in subscription.users.`;
  const [isPublic] = subscription && sessionId ? await patiently(() => publicSession(db.sql, sessionId)) : [];
  return isPublic ? "A subscription never serves a room, a public page or a public channel." : mismatch(name, provider);
}

export function openRuntime(host: Host, model: ResolvedModel, purpose: Purpose): Runtime {
  const { name, sessionId, turnId } = purpose;
  if (name === "native" && !model.provider.subscription) return streamModel;
  return async function* (provider, request, options) {
    const why = await refusal(host, purpose, provider);
    if (why || name === "native") throw new ModelError("runtime_unavailable", why!);
    const { driveEngine } = await import("./drive-engine.ts");
    const turn = sessionId && turnId ? { sessionId, turnId } : undefined;
    yield* driveEngine({ host, name, turn, provider }, request, options);
  };
}

/** The model as the prompt compiler must see it: Codex carries no PDFs, so it is given their text. */
export const modelUnder = (name: RuntimeName, model: ResolvedModel): ResolvedModel =>
  name === "codex"
    ? { ...model, provider: { ...model.provider, models: { [model.name]: { ...model.settings, pdfs: false } } } }
    : model;

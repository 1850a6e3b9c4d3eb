import type { Backend } from "../../infra/backend.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { readThread } from "../../infra/stores/engine-threads.ts";
import type { ProviderConfig } from "../../schema/config.ts";
import type { EngineName } from "../../schema/config/runtimes.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { ModelError } from "../providers/failure.ts";
import type { ModelRequest } from "../providers/provider.ts";
import { claude } from "./claude/claude.ts";
import { codex } from "./codex/codex.ts";
import type { Engine } from "./engine.ts";
import type { Asked } from "./gateway.ts";
import { locateEngine } from "./locate-engine.ts";
import { EnginePool } from "./pool.ts";

export const drivers = { claude, codex };
export const pool = new EnginePool();

export interface Job {
  host: Pick<Backend, "db" | "config">;
  name: EngineName;
  turn: TurnRef | undefined;
  provider: ProviderConfig;
}

export interface Conversation {
  request: ModelRequest;
  /** Whether something that has seen this many messages saw the ones that the conversation now begins with. */
  beginsWith: (seen: { messages: number; digest: string }) => boolean;
}

type Ready = { engine: Engine; asked: Asked };

/** Carries on with the engine of the turn's last step, if it is here and all that is new is its calls' results. */
export async function carryOn(
  { turn }: Job,
  { request, beginsWith }: Conversation,
  signal: AbortSignal,
  idleMs: number,
) {
  const engine = turn && pool.take(turn.turnId);
  if (!engine) return undefined;
  const seen = engine.waitsFor!;
  const [next, ...more] = request.messages.slice(seen.messages);
  const results = next?.parts.filter((part) => part.type === "tool_result") ?? [];
  const fits = more.length === 0 && results.length === seen.calls.length && beginsWith(seen);
  const asked = fits && (await engine.answer(results, signal, idleMs).catch(() => undefined));
  if (asked) return { engine, asked };
  engine.close();
  signal.throwIfAborted();
  return undefined;
}

/** Starts an engine on the session's stored thread, or on none, and gives it the messages that it lacks. */
export async function start(job: Job, conversation: Conversation, signal: AbortSignal, idleMs: number): Promise<Ready> {
  const { host, name, turn, provider } = job;
  const { request, beginsWith } = conversation;
  const { folder, maxProcesses } = host.config.current.runtimes;
  const path = locateEngine(name, folder);
  const [stored] = turn ? await patiently(() => readThread(host.db.sql, turn.sessionId), signal) : [];
  const kept = stored && stored.messages < request.messages.length && beginsWith(stored) ? stored : undefined;
  const engine = await pool.open(maxProcesses, signal);
  try {
    const launch = { path, provider, request, thread: kept?.content, unseen: request.messages.slice(kept?.messages) };
    await engine.start(drivers[name], launch).catch((error: Error) => engine.fail(error));
    engine.signal.throwIfAborted();
    return { engine, asked: await engine.asks(signal, idleMs) };
  } catch (error) {
    engine.close();
    if (!kept || !(error instanceof ModelError)) throw error;
    // The thread may be what it failed on: another version of the engine wrote it, say.
    return start(job, { request, beginsWith: () => false }, signal, idleMs);
  }
}

import { join } from "node:path";
import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { readSettings } from "../../infra/settings.ts";
import { readThread, saveThread } from "../../infra/stores/engine-threads.ts";
import type { ProviderConfig } from "../../schema/config.ts";
import type { EngineName } from "../../schema/config/runtimes.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { parseObject } from "../providers/errors/evidence.ts";
import { ModelError } from "../providers/failure.ts";
import type { ModelEvent, ModelRequest, PromptPart } from "../providers/provider.ts";
import type { StreamOptions } from "../providers/stream-model.ts";
import { bridgeTools } from "./bridge-tools.ts";
import { claude } from "./claude/claude.ts";
import { codex } from "./codex/codex.ts";
import { digestOf } from "./digest.ts";
import type { Engine } from "./engine.ts";
import type { Asked } from "./gateway.ts";
import { locateEngine } from "./locate-engine.ts";
import { EnginePool } from "./pool.ts";

const drivers = { claude, codex };
const pool = new EnginePool();
/** A thread is only worth a short wait, because it can be rebuilt. */
const saveMs = 3000;

interface Job {
  host: Pick<Backend, "db" | "config">;
  name: EngineName;
  turn: TurnRef | undefined;
  provider: ProviderConfig;
}

interface Conversation {
  request: ModelRequest;
  /** Whether something that has seen this many messages saw the ones that the conversation now begins with. */
  beginsWith(seen: { messages: number; digest: string }): boolean;
}

type Ready = { engine: Engine; asked: Asked };

/** Carries on with the engine of the turn's last step, if it is here and all that is new is its calls' results. */
async function carryOn({ turn }: Job, { request, beginsWith }: Conversation, signal: AbortSignal, idleMs: number) {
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
async function start(job: Job, conversation: Conversation, signal: AbortSignal, idleMs: number): Promise<Ready> {
  const { host, name, turn, provider } = job;
  const { request, beginsWith } = conversation;
  const { folder, maxProcesses } = host.config.current.runtimes;
  const path = locateEngine(name, folder);
  const [stored] = turn ? await patiently(() => readThread(host.db.sql, turn.sessionId), signal) : [];
  const kept = stored && stored.messages < request.messages.length && beginsWith(stored) ? stored : undefined;
  const engine = await pool.open(maxProcesses, signal);
  try {
    const launch = { path, provider, request, thread: kept?.content, unseen: request.messages.slice(kept?.messages) };
    await engine
      .start(drivers[name], join(readSettings().home, "engines"), launch)
      .catch((error: Error) => engine.fail(error));
    engine.signal.throwIfAborted();
    return { engine, asked: await engine.asks(signal, idleMs) };
  } catch (error) {
    engine.close();
    if (!kept || !(error instanceof ModelError)) throw error;
    // The thread may be what it failed on: another version of the engine wrote it, say.
    return start(job, { request, beginsWith: () => false }, signal, idleMs);
  }
}

/** One step of an engine's loop: from its request for the model to the model's answer. */
export async function* driveEngine(job: Job, whole: ModelRequest, options: StreamOptions): AsyncGenerator<ModelEvent> {
  const { host, name, turn, provider } = job;
  const { signal, idleMs = host.config.current.limits.modelIdleTimeout } = options;
  const { request, restore } = bridgeTools(whole);
  const { model, system, tools, reasoningEffort, maxOutputTokens } = request;
  const setup = [
    name,
    provider.baseUrl,
    !provider.subscription,
    model,
    system,
    tools,
    reasoningEffort,
    maxOutputTokens,
  ];
  const conversation: Conversation = {
    request,
    beginsWith: ({ messages, digest }) => digest === digestOf(setup, whole.messages.slice(0, messages)),
  };
  const { engine, asked } =
    (await carryOn(job, conversation, signal, idleMs)) ?? (await start(job, conversation, signal, idleMs));

  let parked = false;
  try {
    const parts: PromptPart[] = [];
    const calls: string[] = [];
    let stopped = false;
    const watched = { ...options, signal: AbortSignal.any([signal, engine.signal]) };
    for await (const given of drivers[name].exchange(asked, provider, request, watched)) {
      const event = given.type === "tool_call" ? restore(given) : given;
      if (event.type === "text") parts.push({ type: "text", text: event.delta });
      if (event.type === "tool_call") {
        calls.push(given.engineId ?? event.vendorId ?? "");
        parts.push({ type: "tool_call", callId: "", name: event.name, input: parseObject(event.arguments) ?? {} });
      }
      stopped ||= event.type === "finish" && event.reason === "stop";
      yield event;
    }
    asked.response.end();
    if (!turn || !stopped) return;

    const messages = [...whole.messages, { role: "assistant" as const, parts }];
    const seen = { messages: messages.length, digest: digestOf(setup, messages) };
    parked = calls.length > 0;
    if (parked) {
      engine.waitsFor = { ...seen, calls };
      return pool.park(turn.turnId, engine, host.config.current.runtimes.keepAlive);
    }
    await engine
      .thread(signal, saveMs)
      .then((content) => saveThread(host.db.sql, turn.sessionId, { ...seen, content }))
      .catch((error: unknown) => signal.aborted || log.warn({ ...turn, err: error }, `${name}'s thread was not saved`));
  } finally {
    if (!parked) engine.close();
  }
}

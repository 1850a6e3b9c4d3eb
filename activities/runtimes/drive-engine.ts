import { log } from "../../infra/log.ts";
import { saveThread } from "../../infra/stores/engine-threads.ts";
import { parseObject } from "../providers/errors/evidence.ts";
import type { ModelEvent, ModelRequest, PromptPart } from "../providers/provider.ts";
import type { StreamOptions } from "../providers/stream-model.ts";
import { bridgeTools } from "./bridge-tools.ts";
import { renewingInTurn } from "./codex/renewal.ts";
import { digestOf } from "./digest.ts";
import { carryOn, type Conversation, drivers, type Job, pool, start } from "./find-engine.ts";
import { fitTools } from "./fit-tools.ts";

/** A thread is only worth a short wait, because it can be rebuilt. */
const saveMs = 10_000;

/** One step of an engine's loop: from its request for the model to the model's answer. */
export async function* driveEngine(job: Job, whole: ModelRequest, options: StreamOptions): AsyncGenerator<ModelEvent> {
  const { host, name, turn, provider } = job;
  const { signal, idleMs = host.config.current.limits.modelIdleTimeout } = options;
  const bridged = bridgeTools(whole);
  const { request, restore } = fitTools(bridged.request);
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
  const getReady = async () =>
    (await carryOn(job, conversation, signal, idleMs)) ?? (await start(job, conversation, signal, idleMs));
  const { engine, asked } = await renewingInTurn(provider.subscription?.authFile, signal, getReady);

  let parked = false;
  try {
    const parts: PromptPart[] = [];
    const calls: string[] = [];
    let stopped = false;
    const watched = { ...options, signal: AbortSignal.any([signal, engine.signal]) };
    for await (const given of drivers[name].exchange(asked, provider, request, watched)) {
      const event = given.type === "tool_call" ? bridged.restore(restore(given)) : given;
      if (event.type === "text") parts.push({ type: "text", text: event.delta });
      if (event.type === "tool_call") {
        calls.push(given.engineId ?? event.vendorId ?? "");
        parts.push({ type: "tool_call", callId: "", name: event.name, input: parseObject(event.arguments) ?? {} });
      }
      stopped ||= event.type === "finish" && event.reason === "stop";
      yield event;
    }
    asked.response.end();
    if (!turn || !stopped || parts.length === 0) return;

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

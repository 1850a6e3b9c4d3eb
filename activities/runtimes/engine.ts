import { rm } from "node:fs/promises";
import type { PartOf } from "../../schema/message.ts";
import { ModelError } from "../providers/failure.ts";
import type { Driver, Launch } from "./driver.ts";
import { type Asked, openGateway } from "./gateway.ts";
import { makeHome } from "./homes.ts";
import { spawnEngine } from "./spawn-engine.ts";

type Result = Awaited<ReturnType<Launch["callTool"]>>;

/** One process of Claude's or Codex's, which lives for one turn at most. */
export class Engine {
  readonly #stop = new AbortController();
  /** Aborts once the engine is closed, with a ModelError if it has failed. */
  readonly signal: AbortSignal = this.#stop.signal;
  /** The calls of its last answer, by the ids that it knows them by, and the conversation up to that answer. */
  waitsFor: { calls: string[]; messages: number; digest: string } | undefined;
  readonly #results = new Map<string, PromiseWithResolvers<Result>>();
  readonly #called = new Set<string>();
  #gateway!: Awaited<ReturnType<typeof openGateway>>;
  #thread!: Promise<string>;

  async start(driver: Driver, launch: Omit<Launch, "home" | "gatewayUrl" | "spawn" | "callTool">) {
    const { signal } = this;
    this.#gateway = await openGateway(signal);
    const home = await makeHome();
    let spawned = false;
    const spawn: Launch["spawn"] = (command, args, env) => {
      const child = spawnEngine([command, ...args], { home, env, signal });
      spawned = child.pid !== undefined;
      let lastWords = "";
      child.stderr.setEncoding("utf8").on("data", (text: string) => (lastWords = (lastWords + text).slice(-1000)));
      child.on("error", (error) => this.fail(error));
      child.on("exit", (code, by) => this.fail(new Error(`It exited with ${by ?? `code ${code}`}. ${lastWords}`)));
      return child;
    };
    const callTool = (id: string) => (this.#called.add(id), this.#result(id).promise);
    this.#thread = driver.run({ ...launch, home, gatewayUrl: this.#gateway.url, spawn, callTool });
    this.#thread.catch((error: Error) => {
      this.fail(error);
      if (!spawned) rm(home, { recursive: true, force: true }).catch(() => {});
    });
  }

  /** The engine's next request for the model. */
  asks(signal: AbortSignal, idleMs: number): Promise<Asked> {
    const gaveUp = this.#thread.then(() => Promise.reject(new Error("It ended its turn without asking the model.")));
    return this.#await(Promise.race([this.#gateway.next(), gaveUp]), signal, idleMs);
  }

  /** Gives it the results that it waits for, and says which request follows. Nothing, if it made up a result itself. */
  async answer(results: PartOf<"tool_result">[], signal: AbortSignal, idleMs: number): Promise<Asked | undefined> {
    const { calls } = this.waitsFor!;
    for (const [index, { output, status }] of results.entries()) {
      this.#result(calls[index]!).resolve({ output, ok: status === "ok" });
    }
    const asked = await this.asks(signal, idleMs);
    const tookAll = calls.every((id) => this.#called.delete(id));
    this.#results.clear();
    return tookAll ? asked : undefined;
  }

  /** Its session or thread, once it has ended its turn. */
  thread(signal: AbortSignal, idleMs: number): Promise<string> {
    // Claude does so after an answer with nothing in it.
    const askedAgain = this.#gateway
      .next()
      .then(() => Promise.reject(new Error("It did not take the answer as final.")));
    return this.#await(Promise.race([this.#thread, askedAgain]), signal, idleMs);
  }

  fail(error: Error): void {
    const failure =
      error instanceof ModelError ? error : new ModelError("engine_failed", `The engine failed. ${error.message}`);
    this.#stop.abort(failure);
  }

  close(): void {
    this.#stop.abort();
  }

  #result(id: string): PromiseWithResolvers<Result> {
    if (!this.#results.has(id)) this.#results.set(id, Promise.withResolvers());
    return this.#results.get(id)!;
  }

  /** Throws the caller's reason for aborting, or a ModelError. */
  async #await<T>(work: Promise<T>, callers: AbortSignal, idleMs: number): Promise<T> {
    const signal = AbortSignal.any([callers, this.signal]);
    const hung = () => new ModelError("engine_failed", `The engine did nothing for ${idleMs} ms.`, { futile: true });
    using _deadline = setTimeout(() => this.fail(hung()), idleMs);
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    work.then(resolve, (error: Error) => this.fail(error));
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    return await promise.finally(() => signal.removeEventListener("abort", abort));
  }
}

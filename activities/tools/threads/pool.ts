import { Worker } from "node:worker_threads";
import { ownFile } from "../../../infra/own-file.ts";
import type { ConfigSnapshot } from "../../../infra/config/import-config.ts";
import { log } from "../../../infra/log.ts";
import type { CallResult } from "../../../infra/stores/tool-calls.ts";
import { stopGraceMs } from "../tool.ts";
import type { FromThread, Job, ToThread } from "./thread.ts";

interface Task {
  job: Job;
  signal: AbortSignal;
  resolve(result: CallResult): void;
  reject(reason: unknown): void;
}

interface Thread {
  worker: Worker;
  ready: boolean;
  /** It has once failed to take a task, so it is not merely starting. */
  stalled?: boolean;
  task?: Task;
  /** When it last took or finished a task. */
  since: number;
}

const maxThreads = 128;
const maxStarting = 4;
/** A thread takes about 100 ms to start, so a call first waits this long for a busy one. */
const patienceMs = 25;
const takeWithinMs = 200;
const idleMs = 60_000;

/** The threads that run one version of the config's tools. It grows when calls are slow, and shrinks when idle. */
export class ToolThreads {
  readonly #snapshot: ConfigSnapshot;
  readonly #threads = new Set<Thread>();
  readonly #queue: Task[] = [];
  #growthDue = false;
  #keep = 1;

  constructor(snapshot: ConfigSnapshot) {
    this.#snapshot = snapshot;
    this.#start();
  }

  run(job: Job, signal: AbortSignal): Promise<CallResult> {
    const { promise, resolve, reject } = Promise.withResolvers<CallResult>();
    const task = { job, signal, resolve, reject };
    const abort = () => this.#abort(task);
    signal.addEventListener("abort", abort);
    this.#queue.push(task);
    if (signal.aborted) abort();
    this.#assign();
    return promise.finally(() => signal.removeEventListener("abort", abort));
  }

  /** For when the config has changed: lets running calls finish, and keeps no thread after that. */
  retire(): void {
    this.#keep = 0;
    this.#assign();
  }

  #assign(): void {
    for (const thread of this.#threads) {
      if (!thread.ready || thread.task) continue;
      thread.task = this.#queue.shift();
      if (thread.task) this.#offer(thread, thread.task);
      else if (this.#threads.size > this.#keep && (this.#keep === 0 || Date.now() - thread.since > idleMs)) {
        this.#end(thread);
      }
    }
    if (this.#queue.length === 0 || this.#growthDue) return;
    this.#growthDue = true;
    // The immediate lets results come in first, or a busy event loop would look like slow calls.
    setTimeout(() => setImmediate(() => this.#grow()), patienceMs);
  }

  /** What an earlier call left behind may be blocking the thread. The task then goes to another. */
  #offer(thread: Thread, task: Task): void {
    const taken = new Int32Array(new SharedArrayBuffer(4));
    thread.since = Date.now();
    thread.worker.postMessage({ job: task.job, taken } satisfies ToThread);
    setTimeout(() => {
      if (!this.#threads.has(thread) || Atomics.compareExchange(taken, 0, 0, 1) !== 0) return;
      Object.assign(thread, { task: undefined, ready: false, stalled: true });
      this.#queue.unshift(task);
      if (task.signal.aborted) this.#abort(task);
      this.#assign();
    }, takeWithinMs).unref();
  }

  #grow(): void {
    this.#growthDue = false;
    const threads = [...this.#threads];
    if (threads.every(({ ready, since }) => !ready || Date.now() - since >= patienceMs)) {
      const starting = threads.filter(({ ready, stalled }) => !ready && !stalled).length;
      const wanted = Math.min(Math.min(this.#queue.length, maxStarting) - starting, maxThreads - threads.length);
      for (let count = 0; count < wanted; count++) this.#start();
    }
    this.#assign();
  }

  #start(): void {
    const worker = new Worker(ownFile("./thread.ts", import.meta.url), { workerData: this.#snapshot });
    const thread: Thread = { worker, ready: false, since: Date.now() };
    const sweep = setInterval(() => this.#assign(), idleMs).unref();
    let cause = "it ended its thread";
    this.#threads.add(thread);
    worker.on("message", (message: FromThread) => this.#receive(thread, message));
    worker.on("error", (error) => (cause = `its thread failed (${String(error)})`));
    worker.on("exit", () => {
      clearInterval(sweep);
      this.#threads.delete(thread);
      thread.task?.resolve({ status: "unknown", output: cause });
      if (!thread.ready && !thread.stalled)
        this.#queue.shift()?.resolve({ status: "error", output: `The tool did not start: ${cause}.` });
      this.#assign();
    });
    worker.unref();
  }

  #receive(thread: Thread, message: FromThread): void {
    if (message === "ready") thread.ready = true;
    else if ("stray" in message) return log.warn({ error: message.stray }, "a tool threw after its call had ended");
    else {
      if (message.threw && thread.task?.signal.aborted) thread.task.reject(thread.task.signal.reason);
      thread.task?.resolve(message.result);
      thread.task = undefined;
      if (message.broken) this.#end(thread);
    }
    thread.since = Date.now();
    this.#assign();
  }

  #abort(task: Task): void {
    if (this.#queue.includes(task)) {
      this.#queue.splice(this.#queue.indexOf(task), 1);
      return task.resolve({ status: "error", output: "The call was stopped before it started." });
    }
    const thread = this.#threads.values().find((each) => each.task === task);
    thread?.worker.postMessage("abort" satisfies ToThread);
    setTimeout(() => thread?.task === task && this.#end(thread), stopGraceMs + 50).unref();
  }

  #end(thread: Thread): void {
    this.#threads.delete(thread);
    void thread.worker.terminate();
  }
}

import { ResponseTap } from "./errors/response-tap.ts";
import { ModelError } from "./failure.ts";
import type { Transport } from "./provider.ts";

export interface Deadlines {
  /** The longest silence. A call that does not stream has none. */
  idleMs?: number;
  totalMs: number;
}

/** Far above any real answer in its framing. The SDKs would buffer either without end. */
const maxResponseBytes = 128 * 1024 * 1024;
const maxLineBytes = 8 * 1024 * 1024;

const newline = 0x0a;

const lingerMs = 250;

/** One call to a provider: the transport for its SDK, its deadlines, and the reason when it fails. */
export class Upstream implements Transport, Disposable {
  readonly signal: AbortSignal;
  readonly #send: typeof fetch;
  readonly #stop = new AbortController();
  readonly #tap = new ResponseTap();
  readonly #idle: NodeJS.Timeout | undefined;
  readonly #total: NodeJS.Timeout;

  constructor(signal: AbortSignal, { idleMs, totalMs }: Deadlines, send = fetch) {
    this.#send = send;
    this.signal = AbortSignal.any([signal, this.#stop.signal]);
    const expire = (message: string, futile: boolean) => () =>
      this.#stop.abort(new ModelError("timeout", message, { futile }));
    this.#idle = idleMs ? setTimeout(expire(`Nothing came for ${idleMs} ms.`, false), idleMs) : undefined;
    this.#total = setTimeout(expire(`The answer had not ended after ${totalMs} ms.`, true), totalMs);
  }

  readonly fetch: typeof fetch = async (input, init) => {
    const signal = init?.signal ? AbortSignal.any([init.signal, this.signal]) : this.signal;
    const response = await this.#send(input, { ...init, signal });
    this.#idle?.refresh();
    this.#tap.open(response);
    const isStream = !response.headers.get("content-type")?.includes("application/json");
    return new Response(response.body && this.#watched(response.body, isStream), response);
  };

  readonly tail = (): string => this.#tap.tail();

  /** The SDKs hide keep-alives, so the deadline is refreshed by raw bytes. */
  #watched(body: ReadableStream<Uint8Array>, isStream: boolean): ReadableStream<Uint8Array> {
    const reader = body.getReader();
    let [size, line] = [0, 0];
    const pull = async (next: ReadableStreamDefaultController<Uint8Array>) => {
      const { value: bytes } = await reader.read();
      if (!bytes) return next.close();
      this.#idle?.refresh();
      next.enqueue(bytes);
      if ((size += bytes.length) > maxResponseBytes) this.stopEndless(`${maxResponseBytes} bytes`);
      line = bytes.includes(newline) ? 0 : line + bytes.length;
      if (isStream && line > maxLineBytes) this.stopEndless(`a line of ${maxLineBytes} bytes`);
      if (this.#tap.add(bytes)) return;
      next.close();
      await reader.cancel();
    };
    // An SDK stops at the protocol's last event. Waiting for the body's end keeps the connection for the next step.
    const cancel = () => {
      const giveUp = () => void reader.cancel().catch(() => {});
      const timer = setTimeout(giveUp, lingerMs).unref();
      void reader
        .read()
        .then(({ done }) => done || giveUp(), giveUp)
        .finally(() => clearTimeout(timer));
    };
    return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
  }

  stopEndless(limit: string): void {
    this.#stop.abort(new ModelError("server_error", `The answer had not ended after ${limit}.`, { futile: true }));
  }

  /** What to throw for a call that gave no answer: the caller's reason for aborting it, or a ModelError. */
  failure(thrown?: unknown): unknown {
    return this.signal.aborted ? this.signal.reason : this.#tap.explain(thrown);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#idle);
    clearTimeout(this.#total);
  }
}

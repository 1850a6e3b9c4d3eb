import { addAbortListener } from "node:events";
import { ResponseTap } from "./errors/response-tap.ts";
import { ModelError } from "./failure.ts";
import type { Transport } from "./provider.ts";
import type { Send } from "./send.ts";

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
  readonly #send: Send;
  readonly #stop = new AbortController();
  readonly #follow: Disposable;
  readonly #tap = new ResponseTap();
  readonly #idle: NodeJS.Timeout | undefined;
  readonly #total: NodeJS.Timeout;

  constructor(signal: AbortSignal, { idleMs, totalMs }: Deadlines, send: Send = fetch) {
    this.#send = send;
    // Not AbortSignal.any, whose state is slow to read, and this one's is read for every delta.
    this.signal = this.#stop.signal;
    this.#follow = addAbortListener(signal, () => this.#stop.abort(signal.reason));
    const expire = (message: string, futile: boolean) => () =>
      this.#stop.abort(new ModelError("timeout", message, { futile }));
    this.#idle = idleMs ? setTimeout(expire(`Nothing came for ${idleMs} ms.`, false), idleMs) : undefined;
    this.#total = setTimeout(expire(`The answer had not ended after ${totalMs} ms.`, true), totalMs);
  }

  readonly fetch: typeof fetch = async (input, init) => {
    const hangUp = new AbortController();
    const signal = AbortSignal.any([hangUp.signal, init?.signal ?? this.signal, this.signal]);
    const { status, headers, body } = await this.#send(input, { ...init, signal });
    this.#idle?.refresh();
    // A Response cannot have such a status, so nothing would ever read or close the body.
    if (status > 599) hangUp.abort();
    const isStream = !headers.get("content-type")?.includes("application/json");
    const watched = body && this.#watched(body, isStream, () => hangUp.abort());
    const response = new Response(watched, { status, headers });
    this.#tap.open(response);
    return response;
  };

  readonly tail = (): string => this.#tap.tail();

  /** The SDKs hide keep-alives, so the deadline is refreshed by raw bytes. */
  #watched(body: AsyncIterable<Uint8Array>, isStream: boolean, hangUp: () => void): ReadableStream<Uint8Array> {
    const chunks = body[Symbol.asyncIterator]();
    let [size, line] = [0, 0];
    const pull = async (next: ReadableStreamDefaultController<Uint8Array>) => {
      const { value: bytes } = await chunks.next();
      if (!bytes) return next.close();
      this.#idle?.refresh();
      next.enqueue(bytes);
      if ((size += bytes.length) > maxResponseBytes) this.stopEndless(`${maxResponseBytes} bytes`);
      line = bytes.includes(newline) ? 0 : line + bytes.length;
      if (isStream && line > maxLineBytes) this.stopEndless(`a line of ${maxLineBytes} bytes`);
      if (this.#tap.add(bytes)) return;
      next.close();
      hangUp();
    };
    // An SDK stops at the protocol's last event. Waiting for the body's end keeps the connection for the next step.
    const cancel = () => {
      const timer = setTimeout(hangUp, lingerMs).unref();
      void chunks
        .next()
        .then(({ done }) => done || hangUp(), hangUp)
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
    this.#follow[Symbol.dispose]();
    clearTimeout(this.#idle);
    clearTimeout(this.#total);
  }
}

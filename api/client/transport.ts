import type { CallOptions, Method } from "./types.ts";

export interface ClientOptions {
  /** Such as "http://127.0.0.1:8710". In a page that Perdure serves, "". */
  url: string;
  /** A key or a token. A function is called for the first request, and again whenever its answer is refused. */
  key: string | (() => string | Promise<string>);
  /** The user that the admin key acts as. */
  user?: string;
  /** How long a request is repeated while the server is away or busy. 30,000 unless given. */
  retryForMs?: number;
  /** The same for a stream that broke off. 300,000 unless given. */
  resumeForMs?: number;
  fetch?: typeof fetch;
}

export interface RequestOptions extends CallOptions {
  params?: Record<string, string>;
  query?: object;
  /** Bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
  retryForMs?: number;
}

/** Gives a response that is a success, or throws. */
export type Transport = (method: Method, path: string, options?: RequestOptions) => Promise<Response>;

/** With the status 0 and the code "unreachable", nothing answered. */
export class PerdureError extends Error {
  override name = "PerdureError";
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
    this.code = code;
  }
}

const passing = new Set(["unreachable", "unavailable", "rate_limited"]);

async function errorOf(response: Response): Promise<PerdureError> {
  const { status, url } = response;
  const body = (await response.json().catch(() => null)) as { error?: { code?: string; message?: string } } | null;
  // An error in another shape comes from a proxy.
  const { code = status >= 502 ? "unavailable" : "unexpected", message } = body?.error ?? {};
  return new PerdureError(status, code, message ?? `${url} answered with the status ${status}.`);
}

/** Waits longer after each failure, up to 2 s, and with jitter so that clients do not all return at once. */
export function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  return new Promise((resolve) => {
    const done = () => (clearTimeout(timer), signal?.removeEventListener("abort", done), resolve());
    const timer = setTimeout(done, Math.min(100 * 2 ** failures, 2000) * (0.5 + Math.random() / 2));
    signal?.addEventListener("abort", done);
  });
}

function address(path: string, { params = {}, query = {} }: RequestOptions): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const search = String(new URLSearchParams(given as [string, string][]));
  return path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name]!)) + (search && `?${search}`);
}

const isBytes = (body: unknown): body is Blob =>
  body instanceof Blob || body instanceof ArrayBuffer || ArrayBuffer.isView(body);

// A page on plain HTTP has no crypto.randomUUID.
const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function createTransport({ url, key, user, retryForMs = 30_000, fetch: send }: ClientOptions): Transport {
  let known = typeof key === "string" ? key : undefined;
  return async (method, path, options = {}) => {
    const { body, signal, idempotencyKey = randomKey() } = options;
    const deadline = Date.now() + (options.retryForMs ?? retryForMs);
    const json = body !== undefined && !isBytes(body);
    const headers = {
      ...(user && { "x-perdure-user": user }),
      ...(json && { "content-type": "application/json" }),
      ...(method === "post" && { "idempotency-key": idempotencyKey }),
      ...options.headers,
    };
    const init = { method: method.toUpperCase(), body: json ? JSON.stringify(body) : (body as Blob), signal };
    for (let failures = 0, renewed = false; ; failures++) {
      if (known === undefined && typeof key === "function") [known, renewed] = [await key(), true];
      const used = known;
      const outcome = await (send ?? fetch)(url.replace(/\/$/, "") + address(path, options), {
        ...init,
        headers: { authorization: `Bearer ${used}`, ...headers },
      }).then(
        async (response) => (response.ok ? response : errorOf(response)),
        (cause) =>
          new PerdureError(0, "unreachable", `Perdure does not answer at ${url || "this address"}.`, { cause }),
      );
      signal?.throwIfAborted();
      if (!(outcome instanceof PerdureError)) return outcome;
      if (outcome.status === 401 && typeof key === "function" && !renewed) {
        if (known === used) known = undefined;
      } else if (passing.has(outcome.code) && Date.now() < deadline) await backOff(failures, signal);
      else throw outcome;
    }
  };
}

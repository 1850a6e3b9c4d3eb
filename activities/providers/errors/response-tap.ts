import { ModelError } from "../failure.ts";
import { classify } from "./classify.ts";
import { parseObject } from "./evidence.ts";

const keptBytes = 64 * 1024;

function rootCause(error: unknown): (Error & { code?: string }) | undefined {
  if (!(error instanceof Error)) return undefined;
  return rootCause(error instanceof AggregateError ? error.errors[0] : error.cause) ?? error;
}

/** Some vendors refuse with a 200, in an envelope of their own. */
const isError = ({ error, type, object, msg, base_resp }: Record<string, unknown>) =>
  Boolean(
    error || type === "error" || object === "error" || msg || (base_resp as { status_code?: number })?.status_code,
  );

/** Keeps what the SDKs drop of a failed response: its headers, its body, or the last event of its stream. */
export class ResponseTap {
  #response: Response | undefined;
  #chunks: Uint8Array[] = [];
  #size = 0;

  open(response: Response): void {
    this.#response = response;
    this.#chunks = [];
    this.#size = 0;
  }

  /** Says whether more is worth reading, which a refusal's body soon is not. */
  add(bytes: Uint8Array): boolean {
    this.#chunks.push(bytes);
    this.#size += bytes.length;
    if (!this.#response!.ok) return this.#size < keptBytes;
    while (this.#size - this.#chunks[0]!.length >= keptBytes) this.#size -= this.#chunks.shift()!.length;
    return true;
  }

  tail(): string {
    return Buffer.concat(this.#chunks.slice(-64).map((chunk) => chunk.subarray(-64)))
      .toString("latin1")
      .slice(-64);
  }

  /** Why the call failed, given what the SDK threw, or nothing when it ended quietly without an answer. */
  explain(thrown?: unknown): ModelError {
    if (thrown instanceof ModelError) return thrown;
    const { ok = true, status, headers } = this.#response ?? {};
    const body = Buffer.concat(this.#chunks).toString().trim();
    if (!ok) return classify({ status, headers, body });

    const lastEvent = body.split(/\r?\n\r?\n/).at(-1)!;
    const last =
      parseObject(lastEvent) ??
      parseObject(
        lastEvent
          .split("\n")
          .at(-1)!
          .replace(/^data:/, ""),
      );
    if (last && isError(last)) return classify({ body: last });

    const type = headers?.get("content-type") ?? "";
    if (/html|application\/json/.test(type) && (body.startsWith("<") || parseObject(body))) {
      return new ModelError("server_error", `The answer was not a stream but ${type}: ${body.slice(0, 200)}`);
    }
    const cause = rootCause(thrown);
    if (!cause) return new ModelError("server_error", "The stream ended before the answer did.");
    // A parser's complaint quotes the stream, and the model's words must not decide the reason.
    if (cause instanceof SyntaxError) return new ModelError("server_error", `The stream is broken: ${cause.message}`);
    if (cause.code === "UND_ERR_CONNECT_TIMEOUT") return new ModelError("timeout", cause.message, { futile: true });
    if (!this.#response && cause.code && !cause.code.includes("TIME"))
      return new ModelError("server_error", `No connection: ${cause.message}`);
    const { name, message, code, error } = thrown as Error & { code?: unknown; error?: unknown };
    return classify({ body: { name, code, message, error, detail: cause.message } });
  }
}

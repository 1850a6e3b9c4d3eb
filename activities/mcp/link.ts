import { setTimeout as sleep } from "node:timers/promises";
import { SdkError, SdkErrorCode } from "@modelcontextprotocol/client";
import type { McpListing, McpReport } from "../../infra/stores/mcp-servers.ts";
import type { McpServerConfig } from "../../schema/config/mcp.ts";
import { McpConnection } from "./connection.ts";

const checkEveryMs = 15_000;
const maxBackoffMs = 30_000;
/** How long the start of a worker waits for a connection, and a call for a server that has failed. */
const patienceMs = 5000;

const nap = (ms: number, ...signals: AbortSignal[]) =>
  sleep(ms, undefined, { signal: AbortSignal.any(signals) }).catch(() => {});

/** Keeps one server connected, and its list of tools current, until it is stopped. */
export class McpLink {
  readonly #config: McpServerConfig;
  readonly #onReport: (report: McpReport) => void;
  readonly #stopping = new AbortController();
  readonly #running: Promise<void>;
  readonly #calls = new Set<Promise<unknown>>();
  #report: McpReport;
  #connection: McpConnection | undefined;
  #refreshed: Promise<unknown> = Promise.resolve();
  // Each of these is aborted to wake those who wait for it, and then replaced.
  #attempted = new AbortController();
  #wanted = new AbortController();
  #troubled = new AbortController();

  constructor(config: McpServerConfig, listing: McpListing, onReport: (report: McpReport) => void) {
    this.#config = config;
    this.#onReport = onReport;
    this.#report = { status: "connecting", error: null, protocolVersion: null, listing };
    onReport(this.#report);
    this.#running = this.#run();
  }

  /** Without a connection, has one more attempt made at once and waits a little for it. */
  async connection(call?: AbortSignal): Promise<McpConnection | undefined> {
    if (this.#connection?.ended !== false) {
      this.#wanted.abort();
      const ms = call && this.#report.status === "connecting" ? this.#config.connectTimeout : patienceMs;
      await nap(ms, this.#attempted.signal, call ?? this.#stopping.signal);
    }
    return this.#connection?.ended ? undefined : this.#connection;
  }

  /** Keeps the link from stopping under a call. A change of tools that the call announced is in place after it. */
  async during<T>(call: Promise<T>): Promise<T> {
    this.#calls.add(call);
    const result = await call.finally(() => this.#calls.delete(call));
    await Promise.race([this.#refreshed, sleep(1000, undefined, { ref: false })]);
    return result;
  }

  async stop(): Promise<void> {
    await Promise.allSettled(this.#calls);
    this.#stopping.abort();
    await this.#running;
  }

  #update(change: Partial<McpReport>): void {
    this.#report = { ...this.#report, ...change };
    if (!this.#stopping.signal.aborted) this.#onReport(this.#report);
  }

  #endAttempt(): void {
    this.#attempted.abort();
    [this.#attempted, this.#wanted] = [new AbortController(), new AbortController()];
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    for (let backoffMs = 250; !signal.aborted; backoffMs = Math.min(backoffMs * 2, maxBackoffMs)) {
      const started = Date.now();
      const connection: McpConnection = new McpConnection(this.#config, {
        onTrouble: () => this.#troubled.abort(),
        onToolsChanged: () => void this.#refresh(connection).catch(() => this.#troubled.abort()),
      });
      try {
        await connection.open(signal);
        await this.#refresh(connection);
        this.#connection = connection;
        this.#endAttempt();
        await this.#watch(connection);
      } catch (error) {
        this.#update({ status: "failed", error: connection.explain(error) });
      }
      if (this.#connection !== connection) this.#endAttempt();
      else if (Date.now() - started > maxBackoffMs) backoffMs = 250;
      this.#connection = undefined;
      await connection.close();
      await nap(backoffMs, this.#wanted.signal, signal);
    }
  }

  /** One at a time, so that an older list never replaces a newer one. */
  #refresh(connection: McpConnection): Promise<void> {
    const refreshed = this.#refreshed.then(async () => {
      const listing = await connection.list();
      const protocolVersion = connection.client.getNegotiatedProtocolVersion() ?? null;
      return this.#update({ status: "connected", error: null, protocolVersion, listing });
    });
    this.#refreshed = refreshed.catch(() => {});
    return refreshed;
  }

  /** Throws once the connection is lost. Listing is the health check: it also finds changes that came unannounced. */
  async #watch(connection: McpConnection): Promise<void> {
    const { signal } = this.#stopping;
    while (!connection.ended) {
      await nap(checkEveryMs, this.#troubled.signal, signal);
      this.#troubled = new AbortController();
      if (signal.aborted) return;
      if (connection.ended) break;
      await this.#refresh(connection).catch((error) => {
        // A server with one thread answers nothing while it works on a call.
        const busy = this.#calls.size > 0 && error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
        if (!busy) throw error;
        this.#update({});
      });
      await nap(250, signal);
    }
    throw new Error("The connection ended");
  }
}

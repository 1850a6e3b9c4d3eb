import { addAbortListener } from "node:events";
import { fileURLToPath } from "node:url";
import {
  Client,
  ClientCredentialsProvider,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ownFile } from "../../infra/own-file.ts";
import { guardSecrets, scrub } from "../../infra/log.ts";
import type { McpListing } from "../../infra/stores/mcp-servers.ts";
import manifest from "../../package.json" with { type: "json" };
import { cleanJson, cleanText } from "../../schema/clean.ts";
import type { McpServerConfig } from "../../schema/config/mcp.ts";

const launcher = fileURLToPath(ownFile("./launch.ts", import.meta.url));

function createTransport(config: McpServerConfig) {
  if (config.type === "stdio") {
    const { command, args, env, cwd } = config;
    guardSecrets(...Object.keys(env).flatMap((name) => (/key|token|secret|pass/i.test(name) ? env[name] : [])));
    // To `env` the SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER.
    const launch = { command: process.execPath, args: [launcher, command, ...args] };
    return new StdioClientTransport({ ...launch, env, cwd, stderr: "pipe" });
  }
  const { url, headers, oauth } = config;
  guardSecrets(oauth?.clientSecret, ...Object.values(headers).map((value) => value.split(" ").at(-1)));
  const authProvider = oauth && new ClientCredentialsProvider({ ...oauth, expectedIssuer: oauth.issuer });
  const Transport = config.type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(url), { requestInit: { headers }, authProvider });
}

interface Listeners {
  onToolsChanged?(this: void): void;
  /** The connection has ended, or may have. */
  onTrouble?(this: void): void;
}

/** One connection to one server. It does not come back once it has ended. */
export class McpConnection {
  readonly client: Client;
  readonly #config: McpServerConfig;
  readonly #transport: ReturnType<typeof createTransport>;
  #stderr = "";
  ended = false;

  constructor(config: McpServerConfig, { onToolsChanged = () => {}, onTrouble }: Listeners = {}) {
    this.#config = config;
    this.#transport = createTransport(config);
    if (this.#transport instanceof StdioClientTransport) {
      this.#transport.stderr!.on("data", (chunk) => (this.#stderr = (this.#stderr + chunk).slice(-4000)));
    }
    // Some older stdio servers never answer the probe, and the handshake needs time after it.
    const probe = config.type === "stdio" ? { timeoutMs: config.connectTimeout / 3 } : {};
    this.client = new Client(
      { name: manifest.name, version: manifest.version },
      {
        logger: {},
        versionNegotiation: { mode: config.type === "sse" ? "legacy" : "auto", probe },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } },
      },
    );
    Object.assign(this.client, {
      onclose: () => ((this.ended = true), onTrouble?.()),
      // An event source would reconnect by itself, to a session that has had no handshake.
      onerror: (error: Error) => (error instanceof SseError ? void this.close() : onTrouble?.()),
    });
  }

  async open(signal: AbortSignal): Promise<void> {
    const timeout = this.#config.connectTimeout;
    // The SDK's timeout does not cover an event stream that never opens, nor its signal the probe.
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    using _timer = setTimeout(reject, timeout, new Error(`It did not answer within ${timeout} ms (connectTimeout).`));
    using _listener = addAbortListener(signal, () => reject(signal.reason));
    this.client.connect(this.#transport, { timeout, signal }).then(resolve, reject);
    await promise;
  }

  async list(): Promise<McpListing> {
    const { tools } = await this.client.listTools(undefined, {
      cacheMode: "refresh",
      timeout: this.#config.connectTimeout,
    });
    return cleanJson({ tools }) as McpListing;
  }

  /** For the operator: it may quote the server's standard error. */
  explain(error: unknown): string {
    const causes: string[] = [];
    for (let each = error; each instanceof Error && causes.length < 3; each = each.cause) causes.push(each.message);
    const stderr = scrub(this.#stderr).replace(/\s+/g, " ").trim().slice(-500);
    const message = scrub([...new Set(causes)].join(": ")).slice(0, 400);
    return cleanText(stderr ? `${message}. Its last output: ${stderr}` : message);
  }

  async close(): Promise<void> {
    if (this.#transport instanceof StreamableHTTPClientTransport && !this.ended) {
      const { promise, resolve } = Promise.withResolvers();
      using _timer = setTimeout(resolve, 500);
      this.#transport.terminateSession().then(resolve, resolve);
      await promise;
    }
    this.ended = true;
    // The client does not hold the transport until the probe is over.
    await Promise.allSettled([this.client.close(), this.#transport.close()]);
  }
}

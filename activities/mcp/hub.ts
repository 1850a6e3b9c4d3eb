import { isDeepStrictEqual } from "node:util";
import type { Backend } from "../../infra/backend.ts";
import { repeat } from "../../infra/repeat.ts";
import type { Tool } from "../tools/tool.ts";
import type { RunningServer } from "./server.ts";

/** A worker's MCP servers. They follow the config in the background, so that no turn waits for a list of tools. */
export class McpHub {
  readonly #servers = new Map<string, RunningServer>();
  #stopFollowing: (() => Promise<void>) | undefined;

  get tools(): Tool[] {
    return [...this.#servers.keys()].toSorted().flatMap((name) => this.#servers.get(name)!.tools);
  }

  /** Waits a few seconds at most, and only for servers that no worker has tried before. */
  async start(backend: Backend): Promise<void> {
    await this.#follow(backend);
    this.#stopFollowing = repeat("Starting MCP servers", 250, () => this.#follow(backend));
    await Promise.all([...this.#servers.values()].map(({ listed }) => listed));
  }

  async stop(): Promise<void> {
    await this.#stopFollowing?.();
    await Promise.all([...this.#servers.values()].map((server) => server.stop()));
  }

  async #follow({ config, db }: Backend): Promise<void> {
    const wanted = new Map(Object.entries(config.current.mcpServers));
    for (const [name, server] of this.#servers) {
      if (isDeepStrictEqual(wanted.get(name), server.config)) continue;
      this.#servers.delete(name);
      void server.stop();
    }
    for (const [name, settings] of wanted) {
      if (this.#servers.has(name)) continue;
      const { runServer } = await import("./server.ts");
      this.#servers.set(name, await runServer(db.sql, name, settings));
    }
  }
}

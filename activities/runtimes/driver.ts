import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { ProviderConfig } from "../../schema/config.ts";
import type { ModelEvent, ModelRequest, PromptMessage } from "../providers/provider.ts";
import type { StreamOptions } from "../providers/stream-model.ts";
import type { Asked } from "./gateway.ts";

/** What an engine is started with. */
export interface Launch {
  /** What `locateEngine` found. */
  path: string;
  home: string;
  /** Stands in for the provider's base URL. */
  gatewayUrl: string;
  provider: ProviderConfig;
  request: ModelRequest;
  /** What the engine last saved, if that is still the beginning of the conversation. */
  thread: string | undefined;
  /** The messages that the thread lacks. The last is the user's, or holds tool results. */
  unseen: PromptMessage[];
  /** The environment is all that the process gets, beside its home. */
  spawn(this: void, command: string, args: string[], env: Record<string, string>): ChildProcessWithoutNullStreams;
  /** Resolves once the journal has the call's result. */
  callTool(this: void, id: string): Promise<{ output: string; ok: boolean }>;
}

/** What differs between the engines. */
export interface Driver {
  /** Runs the engine to the end of its turn, and gives its thread. Throws whatever ends it otherwise. */
  run(launch: Launch): Promise<string>;
  /**
   * Sends the engine's request upstream, and gives the answer to both the engine and the caller.
   * A call has an `engineId` when the engine does not know it by its `vendorId`.
   */
  exchange(
    asked: Asked,
    provider: ProviderConfig,
    request: ModelRequest,
    options: StreamOptions,
  ): AsyncIterable<ModelEvent & { engineId?: string }>;
}

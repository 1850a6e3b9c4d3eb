import type { Backend } from "../infra/backend.ts";
import { createDeltaWriter } from "../infra/event-log/delta-writer.ts";
import { createHistoryCache } from "../infra/stores/history.ts";
import { McpHub } from "./mcp/hub.ts";
import { ToolPace } from "./tools/pace.ts";
import { createToolRegistry } from "./tools/registry.ts";

/** What one worker's activities share. */
export const createDependencies = (backend: Backend, mcp = new McpHub()) => ({
  ...backend,
  mcp,
  tools: createToolRegistry(mcp),
  pace: new ToolPace(),
  openWriter: createDeltaWriter(backend.db),
  readHistory: createHistoryCache(),
});

export type Dependencies = ReturnType<typeof createDependencies>;

import type { AgentConfig } from "./config.ts";

/** What a protocol's request asks of one turn, over its agent's settings. */
export interface TurnOptions extends Pick<AgentConfig, "temperature" | "maxOutputTokens" | "reasoningEffort"> {
  /** They follow the agent's own. */
  instructions?: string;
  withoutTools?: boolean;
}

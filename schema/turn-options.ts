import type { AgentConfig } from "./config.ts";

/** What a protocol's request asks of one turn, over its agent's settings. */
export interface TurnOptions extends Pick<AgentConfig, "temperature" | "maxOutputTokens" | "reasoningEffort"> {
  /** They follow the agent's own. */
  instructions?: string;
  withoutTools?: boolean;
  /** Each step must call one of these client tools, and has no others. */
  mustCall?: string[];
  /** Only the first call of a step counts. */
  oneCall?: boolean;
  stop?: string[];
  topP?: number;
  seed?: number;
}

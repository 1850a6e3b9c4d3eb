import type { ContextMode } from "../../schema/config/context.ts";
import type { HistoryMessage } from "../../schema/message.ts";
import type { ToolSpec } from "../providers/provider.ts";

/** The system prompt's layers, in their order. */
export interface SystemLayers {
  runtime: string;
  files: string;
  instructions: string;
}

/** Everything that a prompt is made of. It is plain data. */
export interface PromptInput {
  /** provider/model. Only its own reasoning is sent back to it. */
  model: string;
  system: SystemLayers;
  tools: readonly ToolSpec[];
  /**
   * The summary, if there is one, then the earlier turns and the current one. The time, recalled memory and approved
   * learning are in the `notes` of the user's messages.
   */
  history: readonly HistoryMessage[];
  mode: ContextMode;
  /** The most tokens that the prompt may take. Absent when the model's window is unknown. */
  budget?: number;
  /** Words from Perdure that follow the history, at this step only. */
  closing?: string[];
  /** Text of this step that an earlier attempt has already shown. */
  shown?: string;
}

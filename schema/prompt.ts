import { z } from "zod";
import type { ContextMode } from "./config/context.ts";

export const layerTokens = z
  .object({
    runtime: z.int().describe("The profile's and the agent's instructions."),
    files: z.int().describe("The prompt files."),
    instructions: z.int().describe("The caller's own."),
    tools: z.int(),
    summary: z.int(),
    history: z.int().describe("Earlier turns."),
    recall: z.int(),
    learning: z.int(),
    current: z.int().describe("This turn's input and steps."),
  })
  .meta({ id: "LayerTokens" });
export type LayerTokens = z.infer<typeof layerTokens>;

export interface Recalled {
  id: string;
  /** Of the item's own text, to notice a correction. */
  version: string;
  text: string;
}

/** What the model was told ahead of a user's words. Kept with the message, so that later requests repeat it. */
export interface Notes {
  /** The time, a mixture's drafts, the schema of the answer. */
  context: string[];
  recall: Recalled[];
  learning: Recalled[];
  /** The turn ran in the minimal mode, so the next one probably needs nothing from before it. */
  minimal?: true;
}

/** Stands for a message and all before it. It names nothing by an id that a fork would change. */
export interface Summary {
  text: string;
  /** The calls, later in the conversation, whose outputs are cut short. */
  pruned: string[];
  /** The input of a turn that was compacted while it ran, which stays word for word. */
  pinned: { turnId: string | null; depths: number[] };
}

/** With the messages, the system prompt and the tools, all that it takes to compile a request again. */
export interface Recipe {
  headId: string | null;
  summaryId: string | null;
  isRoom: boolean;
  mode: ContextMode;
  budget?: number;
  closing: string[];
  shown: string;
}

import { z } from "zod";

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
  text: string;
}

/** What the model was told ahead of a user's words. Kept with the message, so that later requests repeat it. */
export interface Notes {
  turnId: string;
  /** The time, a mixture's drafts, the schema of the answer. */
  context: string[];
  recall: Recalled[];
  learning: Recalled[];
}

/** Stands for a message and all before it. It names nothing by an id that a fork would change. */
export interface Summary {
  text: string;
  /** The calls, later in the conversation, whose outputs are cut short. */
  pruned: string[];
  /** The input of a turn that was compacted while it ran, which stays word for word. */
  pinned: { turnId: string | null; depths: number[] };
}

import type { LayerTokens, Notes } from "../../schema/prompt.ts";
import type { ModelRequest } from "../providers/provider.ts";
import { compileMessages, notice } from "./compile-messages.ts";
import { fitWindow } from "./fit-window.ts";
import { layersOf } from "./layers.ts";
import { withNotes } from "./notes.ts";
import type { PromptInput } from "./prompt-input.ts";

export interface Compiled {
  prompt: Pick<ModelRequest, "system" | "messages" | "tools">;
  tokens: LayerTokens;
  /** False when what cannot be left out is over the budget. */
  fits: boolean;
  /** Those of the last message, as far as they had room. */
  notes: Notes | undefined;
}

/** Pure: the same input gives the same prompt, byte for byte, and a longer history that fits only adds to its end. */
export function compilePrompt(input: PromptInput): Compiled {
  const { layers, ...measured } = fitWindow(layersOf(input), input);
  const { system, summary, earlier, current, closing, gap } = layers;
  const left = gap
    ? [{ ...notice("Some earlier messages or steps are left out to fit your window."), model: null }]
    : [];
  const conversation = [...summary, ...left, ...earlier.map(withNotes), ...current.map(withNotes)];
  const messages = [...compileMessages(conversation, input.model), ...closing];
  if (messages.at(-1)?.role === "assistant") {
    messages.push(notice("Your answer was cut off. Carry on from exactly where it stops, and repeat nothing."));
  }
  return {
    ...measured,
    prompt: {
      system: [system.runtime, system.files, system.instructions].filter(Boolean).join("\n\n"),
      messages,
      tools: layers.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    },
    notes: current.at(-1)?.notes ?? undefined,
  };
}

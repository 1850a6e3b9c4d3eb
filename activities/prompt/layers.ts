import type { HistoryMessage } from "../../schema/message.ts";
import type { LayerTokens } from "../../schema/prompt.ts";
import type { ToolSpec } from "../providers/provider.ts";
import { splitHistory } from "./boundaries.ts";
import { notice } from "./compile-messages.ts";
import { clip, messageTokens, partsTokens, sum, tokensOf } from "./count-tokens.ts";
import { tokensWithNotes, writeNotes } from "./notes.ts";
import type { PromptInput, SystemLayers } from "./prompt-input.ts";

export interface Layers extends ReturnType<typeof splitHistory> {
  system: SystemLayers;
  tools: readonly ToolSpec[];
  closing: Pick<HistoryMessage, "role" | "parts">[];
  /** Messages were left out to fit the window. */
  gap: boolean;
}

/** Covers the notices that the compiler adds of itself. */
const spareTokens = 80;
const lightFileTokens = 1000;

export function layersOf({ system, tools, history, mode, closing = [], shown = "" }: PromptInput): Layers {
  const { summary, earlier, current } = splitHistory(history);
  const minimal = mode === "minimal";
  return {
    system: { ...system, files: minimal ? "" : mode === "light" ? clip(system.files, lightFileTokens) : system.files },
    tools,
    summary: minimal ? [] : summary,
    earlier: minimal ? [] : earlier,
    current,
    closing: [
      ...closing.map(notice),
      ...(shown.trim() ? [{ role: "assistant" as const, parts: [{ type: "text" as const, text: shown }] }] : []),
    ],
    gap: false,
  };
}

const schemaTokens = new WeakMap<object, number>();

function toolTokens({ name, description, inputSchema }: ToolSpec): number {
  if (!schemaTokens.has(inputSchema)) schemaTokens.set(inputSchema, tokensOf(JSON.stringify(inputSchema)));
  return 20 + tokensOf(name) + tokensOf(description) + schemaTokens.get(inputSchema)!;
}

/** What was recalled for an earlier turn counts as history. */
export function measure({ system, tools, summary, earlier, current, closing }: Layers, budget?: number): LayerTokens {
  const size = (messages: HistoryMessage[]) => sum(messages, (message) => tokensWithNotes(message, budget));
  const recall = sum(current, ({ notes }) => partsTokens(writeNotes(notes).recall));
  const learning = sum(current, ({ notes }) => partsTokens(writeNotes(notes).learning));
  return {
    runtime: tokensOf(system.runtime),
    files: tokensOf(system.files),
    instructions: tokensOf(system.instructions),
    tools: sum(tools, toolTokens),
    summary: size(summary),
    history: size(earlier),
    recall,
    learning,
    current: size(current) - recall - learning + sum(closing, (message) => messageTokens(message)),
  };
}

export const totalOf = (tokens: LayerTokens): number => spareTokens + sum(Object.values(tokens), (count) => count);

/** The tokens that compaction can do something about. */
export const conversationOf = ({ summary, history, recall, learning, current }: LayerTokens): number =>
  summary + history + recall + learning + current;

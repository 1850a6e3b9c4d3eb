// What gives way, and in which order, when a prompt is too large. Compaction usually comes first and spares all this.
import { type HistoryMessage, type Part, partsOf } from "../../schema/message.ts";
import { lastStep, startsTurn } from "./boundaries.ts";
import { clip, partsTokens, sum, tokensOf } from "./count-tokens.ts";
import { type Layers, measure, totalOf } from "./layers.ts";
import { tokensWithNotes } from "./notes.ts";
import type { PromptInput } from "./prompt-input.ts";

/** Gives the layers that it changes. `excess` is how many tokens have yet to go. */
type Saving = (layers: Layers, excess: number, input: PromptInput & { budget: number }) => Partial<Layers>;

const shortOutputTokens = 60;

const changeParts = (messages: HistoryMessage[], change: (part: Part, index: number) => Part) =>
  messages.map((message, index) => ({ ...message, parts: message.parts.map((part) => change(part, index)) }));

const withoutNotes = (messages: HistoryMessage[], layer: "recall" | "learning") =>
  messages.map((each) => (each.notes?.[layer].length ? { ...each, notes: { ...each.notes, [layer]: [] } } : each));

const learning: Saving = ({ earlier, current }) => ({
  earlier: withoutNotes(earlier, "learning"),
  current: withoutNotes(current, "learning"),
});

/** An eighth of the window at a time, so that the next few requests begin as this one does. */
const oldestTurns: Saving = ({ earlier }, excess, { budget }) => {
  const stride = Math.max(budget / 8, 1);
  let left = Math.ceil(excess / stride) * stride;
  let start = 0;
  while (start < earlier.length && (left > 0 || !startsTurn(earlier, start))) {
    left -= tokensWithNotes(earlier[start++]!, budget);
  }
  return { earlier: earlier.slice(start), gap: start > 0 };
};

const oldOutputs: Saving = ({ current }, excess) => {
  const last = lastStep(current);
  const shorten = (part: Part, index: number): Part => {
    if (part.type !== "tool_result" || index > last || excess <= 0) return part;
    const output = clip(part.output, shortOutputTokens);
    excess -= tokensOf(part.output) - tokensOf(output);
    return { ...part, output, files: undefined };
  };
  return { current: changeParts(current, shorten) };
};

const oldestSteps: Saving = ({ current, gap }, excess, { budget }) => {
  const last = lastStep(current);
  let dropping = false;
  const kept = current.filter((message, index) => {
    if (message.role !== "tool") dropping = message.role === "assistant" && index < last && excess > 0;
    if (dropping) excess -= tokensWithNotes(message, budget);
    return !dropping;
  });
  return { current: kept, gap: gap || kept.length < current.length };
};

const recall: Saving = ({ current }) => ({ current: withoutNotes(current, "recall") });

/** Each keeps the same share of itself. */
const latestOutputs: Saving = ({ current }, excess) => {
  const spare = ({ output }: { output: string }) => Math.max(tokensOf(output) - shortOutputTokens, 0);
  const available = sum(current, ({ parts }) => sum(partsOf(parts, "tool_result"), spare));
  const share = Math.max(1 - excess / available, 0);
  const shorten = (part: Part): Part =>
    part.type === "tool_result"
      ? { ...part, output: clip(part.output, shortOutputTokens + Math.floor(spare(part) * share)) }
      : part;
  return { current: changeParts(current, shorten) };
};

const summary: Saving = (layers) => ({ summary: [], gap: layers.gap || layers.summary.length > 0 });

const promptFiles: Saving = ({ system }, excess) => {
  const room = tokensOf(system.files) - excess;
  return { system: { ...system, files: room > shortOutputTokens ? clip(system.files, room) : "" } };
};

const attachments: Saving = ({ current }, excess, { budget }) => {
  const leaveOut = (part: Part): Part => {
    if (excess <= 0 || (part.type !== "file" && !(part.type === "tool_result" && part.files))) return part;
    const why = "is not shown: it does not fit this model's window.]";
    const instead: Part =
      part.type === "file"
        ? { type: "text", text: `[The file ${JSON.stringify(part.name ?? part.mediaType)} ${why}` }
        : { ...part, output: `${part.output}\n[Its file ${why}`, files: undefined };
    excess -= partsTokens([part], budget) - partsTokens([instead]);
    return instead;
  };
  return { current: changeParts(current, leaveOut) };
};

/** The calls stay, so that the model does not make them again. */
const ownWords: Saving = ({ current }) => {
  const shorten = (part: Part): Part[] => {
    if (part.type === "tool_call") return [{ ...part, input: {}, signature: undefined }];
    return part.type === "text" ? [{ type: "text", text: clip(part.text, shortOutputTokens) }] : [];
  };
  return {
    current: current.map((each) =>
      each.role === "assistant" ? { ...each, model: null, parts: each.parts.flatMap(shorten) } : each,
    ),
  };
};

const tools: Saving = (_layers, _excess, { mode }) => (mode === "minimal" ? { tools: [] } : {});

const savings = [
  learning,
  oldestTurns,
  oldOutputs,
  oldestSteps,
  recall,
  latestOutputs,
  summary,
  promptFiles,
  attachments,
  ownWords,
  tools,
];

/** The instructions and the words of the current turn's input are never cut, so the result may still be too large. */
export function fitWindow(whole: Layers, input: PromptInput) {
  const { budget = Infinity } = input;
  let layers = whole;
  let tokens = measure(layers, input.budget);
  for (const saving of savings) {
    const excess = totalOf(tokens) - budget;
    if (excess <= 0) break;
    layers = { ...layers, ...saving(layers, excess, { ...input, budget }) };
    tokens = measure(layers, budget);
  }
  return { layers, tokens, fits: totalOf(tokens) <= budget };
}

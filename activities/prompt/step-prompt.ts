import type { Backend } from "../../infra/backend.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { wholeHistory } from "../../infra/stores/history.ts";
import type { SentPrompt } from "../../infra/stores/prompts.ts";
import type { HistoryMessage } from "../../schema/message.ts";
import { ModelError } from "../providers/failure.ts";
import type { ToolSpec } from "../providers/provider.ts";
import type { Step } from "../turn/prepare-step.ts";
import { asShown } from "./as-shown.ts";
import { splitHistory } from "./boundaries.ts";
import { compactIfDue } from "./compaction/compact-if-due.ts";
import { compilePrompt } from "./compile-prompt.ts";
import { contextModeOf } from "./context-mode.ts";
import { gatherNotes } from "./gather-notes.ts";
import { conversationOf, totalOf } from "./layers.ts";
import type { PromptInput } from "./prompt-input.ts";
import { systemLayers } from "./system-layers.ts";

interface Given {
  budget: number | undefined;
  toolsFor: (history: readonly HistoryMessage[]) => ToolSpec[];
  /** For the whole turn. */
  context: string[];
  /** For this step. */
  closing: string[];
}

const overflow = (message: string) => new ModelError("context_overflow", message, { futile: true });

/** The provider has said that the prompt is too large, whatever the estimate. So half the conversation goes. */
function halved(input: PromptInput) {
  const { tokens } = compilePrompt(input);
  const budget = Math.round(totalOf(tokens) - conversationOf(tokens) / 2);
  const compiled = compilePrompt({ ...input, budget });
  if (totalOf(compiled.tokens) >= totalOf(tokens)) throw overflow("Nothing more can be left out of the prompt.");
  return { ...compiled, fits: true, budget };
}

/** Compacts if that is due, recalls if the turn is new, and compiles. Throws a ModelError when no prompt fits. */
export async function stepPrompt(backend: Backend, begun: Step, { budget, toolsFor, context, closing }: Given) {
  const { config, state, agent, model, shown } = begun;
  const mode = contextModeOf(agent, model);
  const read = () => wholeHistory(backend.db.sql, begun.history);
  const step = mode === "minimal" ? begun : { ...begun, history: await patiently(read, begun.signal) };
  const system = await systemLayers(backend, config, state, agent);
  const base = { model: model.ref, system, mode, budget, shown, tools: toolsFor(step.history), history: step.history };
  const compacted = await compactIfDue(backend, step, base);
  const wasCompacted = compacted !== step.history;

  // A compaction may have stored the first notes.
  const viewer = wasCompacted ? { ...step.viewer, hasItems: true } : step.viewer;
  const occasion = { viewer, mode, budget, context, recalls: state.memory && agent.recall !== false };
  const { history, fresh } = await patiently(() => gatherNotes(backend, compacted, occasion), step.signal);
  // A resumed turn has no message of its own to hold its notes.
  const told = splitHistory(history).current.flatMap(({ notes }) => notes?.context ?? []);
  const isRoom = state.specialists !== null;
  const input = {
    ...base,
    tools: wasCompacted ? toolsFor(history) : base.tools,
    history: await asShown(backend.db.sql, history, model, isRoom),
    closing: [...context.filter((note) => !told.includes(note)), ...closing],
  };
  const compiled = step.shorten && !wasCompacted ? halved(input) : { ...compilePrompt(input), budget };
  if (!compiled.fits) {
    const hint = 'Shorten the input, or use a larger model or contextMode "minimal"';
    throw overflow(
      `${model.ref} has room for ${budget} tokens, and needs ${JSON.stringify(compiled.tokens)}. ${hint}.`,
    );
  }

  const summaryId = history[0]?.isSummary ? history[0].id : null;
  const sent: SentPrompt = {
    userId: state.userId,
    sessionId: state.sessionId,
    layers: compiled.tokens,
    recipe: { headId: state.headId, summaryId, isRoom, mode, budget: compiled.budget, closing: input.closing, shown },
    system,
    tools: compiled.prompt.tools,
    notes: fresh ? compiled.notes : undefined,
  };
  return { prompt: compiled.prompt, sent };
}

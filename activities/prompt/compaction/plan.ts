// Where a conversation is cut for a summary. Pure.
import { prunedOutput } from "../../../infra/stores/history.ts";
import { type HistoryMessage, partsOf } from "../../../schema/message.ts";
import type { Summary } from "../../../schema/prompt.ts";
import { expandToolName } from "../../tools/catalog/expand.ts";
import { currentStart, lastStep, startsTurn } from "../boundaries.ts";
import { sum, tokensOf } from "../count-tokens.ts";
import { tokensWithNotes } from "../notes.ts";

type History = readonly HistoryMessage[];

/** A skill's text and an expansion's names go on mattering. */
const prunable = ({ parts }: HistoryMessage) =>
  partsOf(parts, "tool_result").filter(
    ({ name, output, files }) => name !== "skill" && name !== expandToolName && (output.length > 1000 || files),
  );

/** The first message after the summary and the input that it pins. */
export const firstUnsummarised = (history: History): number =>
  history[0]?.isSummary ? history.findLastIndex(({ depth }) => depth! <= history[0]!.depth!) + 1 : 0;

/**
 * The first message to keep, so that about `keepTokens` stay. Earlier turns go whole. The current one is cut only
 * between steps, and keeps its last.
 */
export function findCut(history: History, keepTokens: number, budget?: number): number {
  const current = currentStart(history);
  const saved = (message: HistoryMessage) =>
    sum(prunable(message), ({ output }) => tokensOf(output) - tokensOf(prunedOutput(output)));
  let cut = history.length;
  for (let left = keepTokens; cut > 0; cut--) {
    const message = history[cut - 1]!;
    if ((left -= tokensWithNotes(message, budget) - (cut <= current ? saved(message) : 0)) < 0) break;
  }
  const isPlace = (index: number) =>
    index > current ? history[index]!.role === "assistant" : startsTurn(history, index);
  const last = Math.max(lastStep(history), current);
  cut = Math.min(cut, last);
  while (cut < last && !isPlace(cut)) cut++;
  // A turn's input stays anyway, so a cut straight after it would gain nothing.
  if (history.slice(current, cut).every(({ role }) => role === "user")) cut = Math.min(cut, current);
  return Math.max(cut, firstUnsummarised(history));
}

/** What a summary that ends before `cut` says about the messages around it. */
export function aroundCut(history: History, cut: number): Omit<Summary, "text"> {
  const current = currentStart(history);
  const input = history.slice(current, cut).filter(({ role, isSummary }) => role === "user" && !isSummary);
  return {
    pruned: history
      .slice(cut, current)
      .flatMap(prunable)
      .map(({ callId }) => callId),
    pinned: { turnId: input[0]?.turnId ?? null, depths: input.map(({ depth }) => depth!) },
  };
}

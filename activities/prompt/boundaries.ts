// The places at which a history can be cut without parting a call from its result.
import type { HistoryMessage } from "../../schema/message.ts";

type History = readonly HistoryMessage[];

export function startsTurn(history: History, index: number): boolean {
  const { role, turnId } = history[index]!;
  return role === "user" && (turnId === null || turnId !== history[index - 1]?.turnId);
}

/** Where the turn that is being answered begins. */
export const currentStart = (history: History): number =>
  Math.max(
    history.findLastIndex((_, index) => startsTurn(history, index)),
    0,
  );

export const lastStep = (history: History): number => history.findLastIndex(({ role }) => role === "assistant");

/** The summary, the earlier turns and the current one. */
export function splitHistory(history: History) {
  const summary = history[0]?.isSummary ? history.slice(0, 1) : [];
  const rest = history.slice(summary.length);
  const start = currentStart(rest);
  return { summary, earlier: rest.slice(0, start), current: rest.slice(start) };
}

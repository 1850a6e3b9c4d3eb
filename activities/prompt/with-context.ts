import type { HistoryMessage } from "../../schema/message.ts";

/** Puts notes ahead of the words that began the turn. They stand there at each of its steps, and are never stored. */
export function withContext(history: readonly HistoryMessage[], turnId: string, notes: string[]) {
  if (notes.length === 0) return history;
  const asking =
    history.find((message) => message.role === "user" && message.turnId === turnId) ??
    history.findLast(({ role }) => role === "user");
  const parts = notes.map((note) => ({ type: "text" as const, text: `[${note}]\n\n` }));
  return history.map((message) => (message === asking ? { ...message, parts: [...parts, ...message.parts] } : message));
}

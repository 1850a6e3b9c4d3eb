import type { HistoryMessage } from "../../schema/message.ts";

const leftOut = "[This output was left out to fit the model's window.]";

const sizeOf = ({ parts }: HistoryMessage) => JSON.stringify(parts).length;

/**
 * Aims at half the size. The oldest turns go first, whole, so that no call loses its result. If that is not enough,
 * the oldest tool outputs of the last turn follow. Gives nothing when nothing can go.
 */
export function shortenHistory(history: readonly HistoryMessage[]): HistoryMessage[] | undefined {
  const sizes = history.map(sizeOf);
  const whole = sizes.reduce((sum, size) => sum + size, 0);
  let size = whole;
  let start = 0;
  for (let index = 1; index < history.length && size > whole / 2; index++) {
    const { role, turnId } = history[index]!;
    if (role !== "user" || (turnId !== null && turnId === history[index - 1]!.turnId)) continue;
    while (start < index) size -= sizes[start++]!;
  }
  const shorter = history.slice(start).map((message) => ({
    ...message,
    parts: message.parts.map((part) => {
      if (size <= whole / 2 || part.type !== "tool_result" || part.output.length <= leftOut.length) return part;
      size -= part.output.length - leftOut.length;
      return { ...part, output: leftOut };
    }),
  }));
  return size < whole ? shorter : undefined;
}

import { endOf, matchAt } from "./match-at.ts";

const quoteOrEscape = /"|\\[^]/g;
const token = /["[\]{},]|[^\s\d:.+\-Eaeflnrstu]/g;

/** The position after the quote that closes the string opened at `at`, or -1. */
export function stringEnd(text: string, at: number): number {
  for (let match = matchAt(quoteOrEscape, text, at + 1); match; match = quoteOrEscape.exec(text)) {
    if (match[0] === '"') return endOf(match);
  }
  return -1;
}

/**
 * Follows the brackets and strings of the object or array at `from`. It stops after the last bracket (`whole`),
 * at a character that JSON has only in strings, or at the end. `visit` gets each comma and closing bracket.
 */
export function walkJson(
  text: string,
  from: number,
  visit?: (at: number, innermost: string) => void,
): { end: number; whole: boolean } {
  const open: string[] = [];
  for (let at = from; ;) {
    const match = matchAt(token, text, at);
    if (!match) return { end: text.length, whole: false };
    const [char] = match;
    at = char === '"' ? stringEnd(text, match.index) : match.index + 1;
    if (at === -1) return { end: text.length, whole: false };
    if (char === "{" || char === "[") open.push(char);
    else if (",]}".includes(char)) {
      visit?.(match.index, open.at(-1)!);
      if (char !== "," && open.pop() && open.length === 0) return { end: at, whole: true };
    } else if (char !== '"') return { end: match.index, whole: false };
  }
}

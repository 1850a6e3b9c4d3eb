// Where Markdown's code begins and ends. Each function gives nothing while more text could change its answer.
import { endOf, matchAt } from "./match-at.ts";

/** A backtick whose partner is further away than this opens no code span, so little text is ever held for one. */
const longestSpan = 4096;

const blankRest = /[ \t\r]*([^]?)/y;
const infoString = /[^`\n]*([^]?)/y;
const spanEvent = /\n[ \t\r]*\n|(\n[ \t]*)?(`+|~{3,})/g;

function endsLine(pattern: RegExp, text: string, at: number, final: boolean): boolean | undefined {
  const next = matchAt(pattern, text, at)![1];
  return next === "" ? final || undefined : next === "\n";
}

export const restOfLineIsBlank = (text: string, at: number, final: boolean) => endsLine(blankRest, text, at, final);

/** Whether a run of backticks or tildes at the start of a line, ending at `at`, opens a fence. */
export const opensFence = (run: string, text: string, at: number, final: boolean) =>
  run.length >= 3 && (run.startsWith("~") || endsLine(infoString, text, at, final));

/** The end of the code span that a run of backticks, ending at `at`, opens. That is `at` if it opens none. */
export function spanEnd(run: string, text: string, at: number, final: boolean): number | undefined {
  const window = text.slice(at, at + longestSpan);
  const complete = final || window.length === longestSpan;
  for (let match = matchAt(spanEvent, window, 0); match; match = spanEvent.exec(window)) {
    const [, lineStart, other] = match;
    if (other === undefined) return at;
    if (!complete && endOf(match) === window.length) return undefined;
    if (other === run) return at + endOf(match);
    if (lineStart && other.length >= 3) return at;
  }
  return complete ? at : undefined;
}

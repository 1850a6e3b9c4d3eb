/** Runs a sticky or global pattern from a position. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export const endOf = (match: RegExpExecArray): number => match.index + match[0].length;

/** `indexOf` on one text that remembers what it lacks, so that many openers without a closer cost one search. */
export type Finder = (needle: string, from: number) => number;

export function finderIn(text: string): Finder {
  const missingFrom = new Map<string, number>();
  return (needle, from) => {
    if (from >= (missingFrom.get(needle) ?? Infinity)) return -1;
    const at = text.indexOf(needle, from);
    if (at === -1) missingFrom.set(needle, from);
    return at;
  };
}

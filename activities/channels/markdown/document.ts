/** A stretch of text in one style. A line break is a run of its own. */
export type Run = { text: string; bold?: boolean; italic?: boolean; strike?: boolean; code?: boolean; href?: string };

/** Lists and tables are laid out by the parser, as no two platforms agree on them. `tight` means no blank line before. */
export type Block =
  | { type: "paragraph"; runs: Run[]; quote: boolean; tight: boolean }
  | { type: "code"; text: string; language: string; tight: boolean };

export type Document = Block[];

export type Dialect = {
  /** The most that one message holds, as `size` counts. */
  limit: number;
  size: (text: string) => number;
  /** Matches the first character of whatever would notify a whole chat. */
  pings?: RegExp;
  run: (run: Run) => string;
  code: (text: string, language: string) => string;
  quote: { open: string; newLine: string; close: string };
  /** Matches two characters that would read as markup if runs met at them. */
  clashes?: RegExp;
};

/** A zero-width space, which parts two characters without showing. */
export const gap = "\u200b";

export const plainRun = ({ text, href }: Run) => (href === undefined || href === text ? text : `${text} (${href})`);

import type { MarkedOptions } from "marked";

export interface MathToken {
  type: "math";
  raw: string;
  tex: string;
  display: boolean;
}

// No formula holds its own opening mark, so a text that is full of those is still read in linear time.
const display = /^(?:\$\$([^$]{1,4000})\$\$|\\\[(?=\s|[^\]]{0,80}[=^_]|\\)((?:(?!(?<!\\)\\\[)[^]){1,4000}?)\\\])/;
// Pandoc's rule for single dollars, made stricter for the sake of "$5 or $6" and "$HOME/$USER".
const inline = /^(?:\$(?!\s)([^$`\n]{1,500})(?<![\s\\])\$(?![\w{(])|\\\(((?:(?!\\\().){1,500}?)\\\))/;

function match(pattern: RegExp, source: string): MathToken | undefined {
  const [raw, dollars, brackets] = pattern.exec(source) ?? [];
  return raw ? { type: "math", raw, tex: dollars ?? brackets!, display: pattern === display } : undefined;
}

/** The four ways in which models mark TeX. As a block, a formula's lines cannot be taken for a list or a heading. */
export const mathTokens: MarkedOptions["extensions"] = {
  renderers: {},
  childTokens: {},
  block: [(source) => match(display, source)],
  inline: [(source) => match(display, source) ?? match(inline, source)],
  startInline: [(source) => source.indexOf("$")],
};

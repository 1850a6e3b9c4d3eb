import type { Adapter } from "./adapter.ts";
import { type DialectName, parseMarkdown, render } from "./markdown/index.ts";

export const renderer =
  (dialect: DialectName): Adapter["render"] =>
  (markdown) =>
    render(parseMarkdown(markdown), dialect).map(({ text, plain }) => ({ formatted: text, plain }));

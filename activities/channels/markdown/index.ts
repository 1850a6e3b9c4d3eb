export type { DialectName } from "./dialects.ts";
export { parseMarkdown } from "./parse.ts";
export { render } from "./render.ts";

export type { DialectName } from "./dialects.ts";
export { parseMarkdown } from "./parse.ts";
export { type Chunk, render } from "./render.ts";

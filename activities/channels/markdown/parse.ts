import MarkdownIt, { type Token } from "markdown-it";
import { type Document, plainRun, type Run } from "./document.ts";
import { parseInline } from "./parse-inline.ts";

// References stay text: a definition would vanish, and one long address could be multiplied without bound.
const parser = new MarkdownIt({ linkify: true }).disable("reference");
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.normalizeLink = parser.normalizeLinkText = (address) => address;
parser.validateLink = () => true;
// The parser drops what is nested past its limit, so lines become text well before that.
parser.block.ruler.before("table", "too_deep", (state, line) => {
  if (state.level < 16) return false;
  const token = state.push("inline", "", 0);
  token.content = state.getLines(line, line + 1, state.blkIndent, false).trim();
  token.children = [];
  state.line = line + 1;
  return true;
});

const widestColumn = 32;

function layOutTable(tokens: Token[], source: string[]): string {
  const rows: string[][] = [];
  for (const token of tokens) {
    if (token.type === "tr_open") rows.push([]);
    if (token.type === "inline") rows.at(-1)!.push(parseInline(token.children!).map(plainRun).join(""));
  }
  const widths = rows[0]!.map((_, column) =>
    rows.reduce((width, row) => Math.min(widestColumn, Math.max(width, row[column]!.length)), 1),
  );
  // The parser drops cells that have no heading, and pads a row that is short of cells.
  const cellsIn = (line: string) =>
    line
      .replace(/^[>\s]*\|/, "")
      .trimEnd()
      .split(/(?<!\\)\|(?!$)/).length;
  if (source.some((line) => cellsIn(line) !== widths.length)) return source.join("\n");
  const rule = widths.map((width) => "-".repeat(width));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ");
  return rows
    .toSpliced(1, 0, rule)
    .map((row) => line(row).trimEnd())
    .join("\n");
}

export function parseMarkdown(markdown: string): Document {
  const source = markdown
    .toWellFormed()
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n");
  const tokens = parser.parse(source, {});
  const blocks: Document = [];
  let lines: string[] | undefined;
  let [quotes, items, marker, tight] = [0, 0, "", false];
  const paragraph = (runs: Run[]) => {
    // Em spaces, which no dialect trims or takes for code.
    const lead = "\u2003".repeat(marker ? items - 1 : items) + marker;
    blocks.push({ type: "paragraph", runs: lead ? [{ text: lead }, ...runs] : runs, quote: quotes > 0, tight });
    [marker, tight] = ["", items > 0];
  };
  const code = (text: string, language = "") => {
    if (marker) paragraph([]);
    blocks.push({ type: "code", text: text.replace(/\n$/, ""), language, tight });
  };
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    if (token.level === 0) tight = false;
    if (token.tag === "blockquote") quotes += token.nesting;
    else if (token.tag === "li") {
      if (marker) paragraph([]);
      items += token.nesting;
      if (token.nesting > 0) marker = token.info ? `${token.info}. ` : "• ";
    } else if (token.type === "hr") paragraph([{ text: "———" }]);
    else if (token.type === "inline") paragraph(parseInline(token.children!, tokens[at - 1]?.type === "heading_open"));
    else if (token.tag === "code") {
      const info = token.info.trim();
      if (/^[\w+#.-]{0,24}$/.test(info)) code(token.content, info);
      else code(`${info}\n${token.content}`);
    } else if (token.type === "table_open") {
      const start = at;
      while (tokens[at]!.type !== "table_close") at++;
      code(layOutTable(tokens.slice(start, at), (lines ??= source.split("\n")).slice(...token.map!)));
    }
  }
  return blocks;
}

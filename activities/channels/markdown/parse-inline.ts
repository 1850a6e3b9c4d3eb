import type { Token } from "markdown-it";
import type { Run } from "./document.ts";

const styles: Record<string, "bold" | "italic" | "strike"> = { strong: "bold", em: "italic", s: "strike" };

/** Anything longer might not fit in a message, and goes as text. */
const longestLink = 1500;

const escapeAddress = (address: string) =>
  address.replace(/[\s<>"()[\]\\`\p{Cc}]|@(?=everyone|here|channel)/giu, (found) =>
    Buffer.from(found).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );

const label = (tokens: Token[]): string =>
  tokens
    .map((token) => {
      if (token.type.endsWith("break")) return " ";
      if (token.type !== "image" && token.type !== "link_open") return token.content;
      return `${label(token.children ?? [])} (${token.attrGet("src") ?? token.attrGet("href")}) `;
    })
    .join("");

function link(token: Token, inside: Token[], style: Omit<Run, "text">): Run[] {
  const address = String(token.attrGet("href") ?? token.attrGet("src") ?? "");
  const [text, title] = [label(inside).trim(), token.attrGet("title")];
  const href = escapeAddress(address);
  const bare = token.info === "auto" || !text || text === address;
  const opens = /^https?:\/\/[^/?#]/i.test(href) && href.length + (bare ? 0 : text.length) <= longestLink;
  const run = opens
    ? { ...style, text: bare ? href : text, href }
    : { ...style, text: bare || !address ? text || address : `${text} (${address})` };
  return title ? [run, { ...style, text: ` (${title})` }] : [run];
}

export function parseInline(tokens: Token[], bold = false): Run[] {
  const depth = { bold: Number(bold), italic: 0, strike: 0 };
  const runs: Run[] = [];
  // An entity such as &#10; puts a line break inside text.
  const add = (run: Run) => runs.push({ ...run, text: run.text.replace(/[\n\r]/g, " ") });
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    const style = { bold: depth.bold > 0, italic: depth.italic > 0, strike: depth.strike > 0 };
    const name = styles[token.tag];
    if (name) depth[name] += token.nesting;
    else if (token.type.endsWith("break")) runs.push({ text: "\n" });
    else if (token.type === "image") link(token, token.children ?? [], style).forEach(add);
    else if (token.type === "link_open") {
      const start = at + 1;
      while (tokens[at]!.type !== "link_close" || tokens[at]!.level !== token.level) at++;
      link(token, tokens.slice(start, at), style).forEach(add);
    } else if (token.content) add({ ...style, text: token.content, code: token.type === "code_inline" });
  }
  return runs;
}

import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import MarkdownIt from "markdown-it";

export const root = join(import.meta.dirname, "../..");

/** As GitHub makes them: a repeated heading gets a number. */
function anchorsOf(headings) {
  const slugs = headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function readPage(file) {
  const text = readFileSync(join(root, file), "utf8");
  const blocks = new MarkdownIt({ html: true }).parse(text, {});
  const tokens = blocks.flatMap((block) => [block, ...(block.children ?? [])]);
  const headings = blocks.filter((_, index) => blocks[index - 1]?.type === "heading_open");
  const targets = tokens.map(
    (token) =>
      token.attrGet("href") ??
      token.attrGet("src") ??
      (token.type.startsWith("html") ? /(?:src|href)="(.+?)"/.exec(token.content)?.[1] : undefined),
  );
  return {
    file,
    anchors: anchorsOf(headings.map(({ children }) => children.map(({ content }) => content).join(""))),
    links: targets
      .filter((target) => target && !/^[a-z]+:/.test(target))
      .map((target) => {
        const [path, anchor] = target.split("#");
        return { target, anchor, file: path ? relative(root, resolve(root, dirname(file), path)) : file };
      }),
    /** Code spans and blocks. */
    code: tokens.filter(({ type }) => type === "code_inline" || type === "fence").map(({ content }) => content),
  };
}

const files = globSync(["*.md", "docs/**/*.md"], { cwd: root, exclude: ["**/node_modules"] });
export const pages = new Map(files.map((file) => [file, readPage(file)]));

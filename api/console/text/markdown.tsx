// Markdown becomes elements and text nodes, never HTML, so there is nothing to sanitise.
import "./text.css";
import { Circle, CircleCheck, ExternalLink, Image } from "lucide-preact";
import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { memo } from "preact/compat";
import { Code } from "./code.tsx";
import { Formula } from "./formula.tsx";
import { lex } from "./lex.ts";
import type { MathToken } from "./math-tokens.ts";

const decode = (text: string) =>
  text.replace(
    /&#?\w{2,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent,
  );

function outside(href: string): URL | undefined {
  const url = URL.parse(decode(href));
  return url && ["http:", "https:", "mailto:"].includes(url.protocol) ? url : undefined;
}

const away = (url: URL) => ({ href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" });

/** Loading an image would tell its host whatever its address holds, so it is a link. */
function RemoteImage({ href, text }: Tokens.Image) {
  const url = outside(href);
  if (!url) return <>{text}</>;
  return (
    <a class="remote-image" {...away(url)}>
      <Image /> {text || "Image"} <span class="muted">{url.host}</span> <ExternalLink />
    </a>
  );
}

const cells = (tag: "th" | "td", row: Tokens.TableCell[]) =>
  h(
    "tr",
    null,
    ...row.map(({ align, tokens }) => h(tag, { class: align ? `align-${align}` : undefined }, all(tokens))),
  );

const all = (tokens: Token[]): ComponentChildren[] => tokens.map((token) => one(token as MarkedToken));

function one(token: MarkedToken | MathToken): ComponentChildren {
  switch (token.type) {
    case "text":
      return token.tokens ? all(token.tokens) : decode(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p class="verbatim">{token.text.trimEnd()}</p> : token.text;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, null, all(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, all(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "codespan":
      return <code>{token.text}</code>;
    case "math":
      return <Formula {...token} />;
    case "code":
      return <Code text={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>;
    case "list_item":
      return <li class={token.task ? "task" : undefined}>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? <CircleCheck role="img" aria-label="Done" /> : <Circle role="img" aria-label="To do" />;
    case "link": {
      const url = outside(token.href);
      return url ? <a {...away(url)}>{all(token.tokens)}</a> : all(token.tokens);
    }
    case "image":
      return <RemoteImage {...token} />;
    case "table":
      return (
        <div class="table" tabIndex={0}>
          <table>
            <thead>{cells("th", token.header)}</thead>
            <tbody>{token.rows.map((row) => cells("td", row))}</tbody>
          </table>
        </div>
      );
    default:
      return null;
  }
}

/** While text streams in, only its last block changes. */
const Block = memo(
  ({ token }: { token: Token }) => <>{one(token as MarkedToken)}</>,
  (before, after) => before.token.raw === after.token.raw,
);

export const Markdown = memo(({ text }: { text: string }) => (
  <div class="prose">
    {lex(text)?.map((token, index) => <Block key={index} token={token} />) ?? <p class="verbatim">{text}</p>}
  </div>
));

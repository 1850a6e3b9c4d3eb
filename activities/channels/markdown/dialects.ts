import { type Dialect, gap, plainRun, type Run } from "./document.ts";

const size = (text: string) => text.length;
const quote = { open: "> ", newLine: "\n> ", close: "" };

export const plain: Dialect = { limit: 4000, size, run: plainRun, code: (text) => text, quote };

const escapeHtml = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const telegram: Dialect = {
  limit: 4096,
  size,
  run({ text, bold, italic, strike, code, href }) {
    let html = escapeHtml(text);
    if (code) return `<code>${html}</code>`;
    for (const tag of [bold && "b", italic && "i", strike && "s"]) if (tag) html = `<${tag}>${html}</${tag}>`;
    return href ? `<a href="${escapeHtml(href)}">${html}</a>` : html;
  },
  code: (text, language) =>
    language
      ? `<pre><code class="language-${language}">${escapeHtml(text)}</code></pre>`
      : `<pre>${escapeHtml(text)}</pre>`,
  quote: { open: "<blockquote>", newLine: "\n", close: "</blockquote>" },
};

export const ticksAround = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length + 1), least));

type Flavour = {
  escape?: (mark: string) => string;
  inCode?: (text: string) => string;
  bare?: (href: string) => string;
};

function markdown({ escape = (mark) => `\\${mark}`, inCode = (text) => text, bare }: Flavour) {
  // Any run may come to begin a line.
  const escapeText = (text: string) =>
    text
      .replace(/[\\`*_~[\]<>|]|&(?=[#\w])/g, escape)
      .replace(/^(\s*)([-+=#])|^(\s*\d+)([.)])(?!\S)/, (_, a, b, c, d) => (a ?? c) + escape(b ?? d))
      .replace(/^(?= {2}| ?\t)/, gap);
  function styled({ text, bold, italic, strike }: Run) {
    const marks = strike ? "~~" : (bold ? "**" : "") + (italic ? "*" : "");
    // Marks count only next to a letter or a digit.
    const core = marks ? /[\p{L}\p{N}](?:.*[\p{L}\p{N}])?\p{M}*/su.exec(text) : null;
    if (!core) return escapeText(text);
    const [before, after] = [text.slice(0, core.index), text.slice(core.index + core[0].length)];
    return escapeText(before) + marks + escapeText(core[0]) + marks + escapeText(after);
  }
  return {
    size,
    quote,
    clashes: /[*~`]{2}|!\[|[&\d][#\w.)]/,
    run(run: Run) {
      if (run.href) return bare && run.text === run.href ? bare(run.href) : `[${styled(run)}](${run.href})`;
      if (!run.code) return styled(run);
      const text = inCode(run.text);
      const [ticks, pad] = [ticksAround(text, 1), text.includes("`") ? " " : ""];
      return ticks + pad + text + pad + ticks;
    },
    code(source: string, language: string) {
      const text = inCode(source);
      const fence = ticksAround(text, 3);
      return `${fence}${language}\n${text}\n${fence}`;
    },
  };
}

export const dialects = {
  telegram,
  discord: {
    // Discord has no longer fence, and shows no masked link whose text is an address.
    ...markdown({ inCode: (text) => text.replace(/`(?=`)/g, `\`${gap}`), bare: (href) => `<${href}>` }),
    limit: 2000,
    pings: /@(?=everyone|here)|<(?=@&)/gi,
  },
  slack: {
    ...markdown({}),
    limit: 12_000,
    pings: /@(?=everyone|here|channel)|<(?=!(?:everyone|here|channel|group|subteam))/gi,
  },
  feishu: {
    ...markdown({ escape: (mark) => `&#${mark.charCodeAt(0)};` }),
    // A card is JSON inside JSON, and the request may be 30 KB with the card's frame and buttons.
    limit: 26_000,
    size: (text) => Buffer.byteLength(JSON.stringify(JSON.stringify(text))) - 6,
    pings: /<(?=at\b)|@(?=_all)/gi,
  },
  qq: { ...markdown({}), limit: 4000, pings: /@(?=everyone)|<(?=qqbot-)/gi },
  wechat: plain,
  plain,
} satisfies Record<string, Dialect>;

export type DialectName = keyof typeof dialects;

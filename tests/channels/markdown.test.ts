import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { Marked } from "marked";
import { dialects } from "../../activities/channels/markdown/dialects.ts";
import { parseMarkdown, render } from "../../activities/channels/markdown/index.ts";

const names = Object.keys(dialects);
const texts = (markdown, name, limit?) => render(parseMarkdown(markdown), name, limit).map((chunk) => chunk.text);
const seeded = { seed: 10, numRuns: 200 };
const family = "👨‍👩‍👧‍👦";

// oxfmt-ignore
const marks = [
  "*", "**", "_", "~~", "`", "``", "```", "\n```\n", "\n```js\n", "\n", "\n\n", "\r\n", " ", "    ", "\n> ", "\n- ",
  "\n  - ", "\n1. ", "\n# ", "[", "]", "](", ")", "![", "<", ">", "&", "\\", "|", "\n|-|-|\n", "\n---\n", "!", '"',
  "[site](https://a.example/x_y?a=1&b=2)", " https://b.example/__init__.py ", "<b>", "</pre>", family, "é", "漢字",
  "@everyone", "@here", "@", "everyone", "<!channel>", "<@&1>", "<at id=all></at>", "<qqbot-at-everyone />",
];
/** Markup at random, with numbered words among it. */
const anyMarkdown = fc
  .array(fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...marks) }, fc.constant(null)), {
    maxLength: 150,
    size: "max",
  })
  .map((parts) => parts.map((part, index) => part ?? `Ω${index}Ж`).join(""));
const anyLimit = fc.integer({ min: 100, max: 400 });

const unescape = (html) =>
  html
    .replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)))
    .replace(/&(lt|gt|quot|amp);/g, (_, name) => ({ lt: "<", gt: ">", quot: '"', amp: "&" })[name]);
const ink = (text) => text.replace(/[\s\u200b]/g, "");
const shown = (html) => ink(unescape(html.replace(/<[^>]*>/g, "")));
const meant = (markdown) =>
  ink(
    parseMarkdown(markdown)
      .map((block) => block.text ?? block.runs.map((run) => run.text).join(""))
      .join(""),
  );

test("any Markdown gives chunks within the limit, in which every word is kept, in order", async () => {
  const property = fc.property(anyMarkdown, anyLimit, (markdown, limit) => {
    for (const name of names) {
      const chunks = render(parseMarkdown(markdown), name, limit);
      for (const text of chunks.flatMap(Object.values)) {
        assert.ok(dialects[name].size(text) <= limit && text.trim() && text.isWellFormed(), `${name}: ${text}`);
      }
      const kept = ink(chunks.map((chunk) => chunk.plain.replace(/^> /gm, "")).join(""));
      for (const word of markdown.match(/Ω\d+Ж/g) ?? []) {
        const asLanguage = new RegExp(`\`\`\`.*${word}`).test(markdown);
        assert.ok(kept.includes(word) || asLanguage, `${name} lost ${word}`);
      }
    }
  });
  await fc.assert(property, seeded);
});

test("each chunk stands alone: another parser reads in them exactly the text that was meant", async () => {
  const reader = new Marked({ tokenizer: { url: () => undefined } });
  const property = fc.property(anyMarkdown, anyLimit, (markdown, limit) => {
    for (const name of ["discord", "slack", "feishu", "qq"]) {
      const read = texts(markdown, name, limit).map((text) => shown(reader.parse(text)));
      assert.equal(read.join(""), meant(markdown), name);
    }
    const html = texts(markdown, "telegram", limit);
    assert.equal(html.map(shown).join(""), meant(markdown));
    for (const chunk of html) {
      const open = [];
      for (const [, closes, tag] of chunk.matchAll(/<(\/?)([^ >]*)/g)) {
        assert.match(tag, /^(b|i|s|a|code|pre|blockquote)$/);
        if (closes) assert.equal(open.pop(), tag);
        else open.push(tag);
      }
      assert.deepEqual(open, []);
    }
  });
  await fc.assert(property, seeded);
});

test("no text pings everyone, formatted or plain", async () => {
  const pings = { discord: /@everyone|@here|<@&/, slack: /<!channel|@here|@everyone/, feishu: /<at /, qq: /<qqbot-/ };
  const tricks = [
    "@**every**one",
    "@&#101;veryone",
    "`<!channel>`",
    "```\n@here <at id=all>\n```",
    "[a](http://a.b/@here)",
  ];
  const property = fc.property(fc.oneof(anyMarkdown, fc.constantFrom(...tricks)), (markdown) => {
    for (const [name, ping] of Object.entries(pings)) {
      for (const text of render(parseMarkdown(markdown), name).flatMap(Object.values)) assert.doesNotMatch(text, ping);
    }
  });
  await fc.assert(property, seeded);
});

test("a split parts no link, no character and no code block that fits", async () => {
  const code = `\`\`\`py\n${"print(1)\n".repeat(6)}\`\`\``;
  const property = fc.property(fc.nat(300), fc.constantFrom(...names), (lead, name) => {
    const markdown = `${"x".repeat(lead)} [the site](https://a.example/path) ${family.repeat(30)}\n\n${code}`;
    const chunks = texts(markdown, name, 150);
    assert.ok(chunks.some((text) => text.includes("the site") && text.includes("https://a.example/path")));
    assert.ok(chunks.some((text) => text.match(/print\(1\)/g)?.length === 6));
    assert.equal(chunks.join("|").split(family).length, 31);
  });
  await fc.assert(property, seeded);
});

test("long code is closed and opened again between lines", () => {
  const chunks = texts(`\`\`\`js\n${"  call();\n".repeat(500)}\`\`\``, "discord");
  assert.equal(chunks.length, 3);
  for (const chunk of chunks) assert.match(chunk, /^```js\n(  call\(\);\n)+```$/);
});

test("an ordinary reply reads well in each kind of dialect, whatever its line ends", () => {
  const reply =
    "# Plan\n\nUse **bold**, `a<b` and [docs](https://a.example).\n\n- one\n  1. two\n\n> said\n\n| a | bb |\n|-|-|\n| ccc | d |";
  const table = "a   | bb\n--- | --\nccc | d";
  const expected = {
    telegram: `<b>Plan</b>\n\nUse <b>bold</b>, <code>a&lt;b</code> and <a href="https://a.example">docs</a>.\n\n• one\n\u20031. two\n\n<blockquote>said</blockquote>\n\n<pre>${table}</pre>`,
    discord: `**Plan**\n\nUse **bold**, \`a<b\` and [docs](https://a.example).\n\n• one\n\u20031\\. two\n\n> said\n\n\`\`\`\n${table}\n\`\`\``,
    wechat: `Plan\n\nUse bold, a<b and docs (https://a.example).\n\n• one\n\u20031. two\n\n> said\n\n${table}`,
  };
  for (const [name, text] of Object.entries(expected)) {
    assert.deepEqual(texts(reply, name), [text]);
    assert.deepEqual(texts(`\uFEFF${reply.replaceAll("\n", "\r\n")}`, name), [text]);
  }
});

test("what a Markdown parser would drop is kept, and only web addresses become links", () => {
  for (const markdown of [
    `${">".repeat(500)} kept`,
    "| a |\n|-|\n| b | kept |",
    "[1]: https://kept.example",
    '[a](b "kept")',
  ]) {
    assert.match(texts(markdown, "plain").join(""), /kept/);
  }
  assert.deepEqual(texts("[run](javascript:alert(1))", "telegram"), ["run (javascript:alert(1))"]);
  assert.deepEqual(texts(" \n", "slack"), []);
});

import { parseMarkdown, render } from "../../../activities/channels/markdown/index.ts";
import { report } from "../measure.ts";

const ordinary =
  "## Step\n\nRun **this** with `care`, see [docs](https://a.example/b).\n\n- one\n- two\n\n```js\nrun();\n```\n\n";
/** What the text begins with, and what it then repeats. */
const hostile = [
  ...[
    "*a ",
    "[",
    "[a](",
    "`a``b```",
    "_a* ",
    "a",
    " ",
    "\u0301",
    "🇩🇪",
    "<",
    "@here",
    "> - ",
    "http://",
    "http://a.b/c ",
    "a@",
  ].map((unit) => ["", unit]),
  ["```\n", "`a"],
  ["**a", "."],
  ["|a|b|\n|-|-|\n", "|c|d|\n"],
];

function milliseconds([start, unit], size, dialect) {
  const text = start + unit.repeat(size / unit.length);
  const began = performance.now();
  render(parseMarkdown(text), dialect);
  return performance.now() - began;
}

export function run() {
  milliseconds(["", ordinary], 250_000, "telegram");
  for (const dialect of ["telegram", "discord", "slack", "feishu", "qq", "wechat"]) {
    const [small, large] = [125_000, 1e6].map((size) => milliseconds(["", ordinary], size, dialect));
    report(`${dialect}: time per byte at 1 MB against 125 KB`, large / small / 8, "×", {
      atMost: 2,
      detail: { "1 MB, ms": large },
    });
  }
  let [growth, slowest] = [0, 0];
  for (const input of hostile) {
    const [small, large] = [125_000, 1e6].map((size) => milliseconds(input, size, "discord"));
    // Below a few milliseconds, the ratio measures the garbage collector.
    growth = Math.max(growth, large / Math.max(small, 10) / 8);
    slowest = Math.max(slowest, large);
  }
  report("Hostile Markdown: time per byte, likewise", growth, "×", {
    atMost: 3,
    detail: { "slowest 1 MB, ms": slowest },
  });
}

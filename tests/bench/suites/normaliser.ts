import { readOutput } from "../../output/read-output.ts";
import { median, report } from "../measure.ts";

const fill = (unit, size) => unit.repeat(Math.ceil(size / unit.length));

function milliseconds(text, deltaSize) {
  const deltas = Array.from({ length: Math.ceil(text.length / deltaSize) }, (_, index) =>
    text.slice(index * deltaSize, (index + 1) * deltaSize),
  );
  const once = () => {
    const start = performance.now();
    readOutput(deltas, { tools: ["look"] });
    return performance.now() - start;
  };
  return median([once(), once(), once()]);
}

const call = '<tool_call>{"name":"look","arguments":{';
/** What the text begins with, and what it then repeats. */
const hostile = [
  ...["<", " ", "`", "a <think>", "</think>", "<think></think>", "` `` ``` ", "\n~~~"].map((unit) => ["", unit]),
  ...["<tool_call>", '<tool_call>{"', "<tool_call>[", '<tool_call>["', call].map((unit) => ["", unit]),
  ["", "<tool_call><function=look><parameter=a></tool_call>"],
  ["", '\n<function name="'],
  ["<think>", "</thin"],
  ["\n</think>", " "],
  ["<tool_call>", " "],
  ["```", "a"],
  ...['"a":"b",', '"a":[', '"\\', " "].map((unit) => [call, unit]),
];

export function run() {
  const clean = fill("A step is one model call, and `tools` run after it if a < b. Grüße aus Köln.\n\n", 8e6);
  for (const size of [16, 4096]) {
    const speed = Buffer.byteLength(clean) / 1000 / milliseconds(clean, size);
    report(`Clean text in deltas of ${size} characters`, speed, "MB/s", { atLeast: 20 });
  }
  let [growth, slowest] = [0, 0];
  for (const [start, unit] of hostile) {
    for (const deltaSize of [16, 1e6]) {
      const [small, large] = [1e5, 8e5].map((size) => milliseconds(start + fill(unit, size), deltaSize));
      // Below a few milliseconds, the ratio measures the garbage collector.
      growth = Math.max(growth, large / Math.max(small, 3) / 8);
      slowest = Math.max(slowest, large);
    }
  }
  const detail = { "slowest 800 KB, ms": slowest };
  report("Hostile text: time per byte at 8 times the size", growth, "×", { atMost: 3, detail });
}

// Looks for text on which a parser's time grows faster than its length: node tests/fuzz/growth.ts [part of a name]
import { createContext, runInContext } from "node:vm";
import { attempt, parsers } from "./parsers.ts";
import { randomFor, scale } from "./random.ts";

const [short, long] = [3000, 24_000];
const suspects = 6;

const context = createContext();
const cutShort = (work) => runInContext("work()", Object.assign(context, { work }), { timeout: 5000 });

async function cpuMs(parser, [head, unit, tail], length) {
  const before = process.threadCpuUsage();
  const text = head + unit.repeat(length / unit.length) + tail;
  await (async () => cutShort(() => attempt(parser, text)))().catch((error) => {
    console.log(`  ${length} characters of ${JSON.stringify([head, unit, tail])}: ${error}`);
  });
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1000;
}

for (const [name, parser] of Object.entries(parsers)) {
  if (!name.includes(process.argv[2] ?? "")) continue;
  const { pick } = randomFor(name);
  const { pieces } = parser;
  const some = () => pick(["", pick(pieces), pick(pieces) + pick(pieces)]);
  const shapes = [
    ...pieces.map((unit) => [pieces[0], unit, "a"]),
    ...Array.from({ length: 150 * scale }, () => [some(), pick(pieces) + some(), some()]),
  ];
  const timed = [];
  for (const shape of shapes) timed.push({ shape, ms: await cpuMs(parser, shape, short) });
  const worst = [];
  for (const { shape } of timed.toSorted((a, b) => b.ms - a.ms).slice(0, suspects)) {
    worst.push({ shape, from: await cpuMs(parser, shape, short), to: await cpuMs(parser, shape, long) });
    if (worst.at(-1).to > 1000) break;
  }
  const [{ shape, from, to }] = worst.toSorted((a, b) => b.to - a.to);
  const times = `${from.toFixed(1)} ms for ${short} characters, ${to.toFixed(1)} ms for ${long}`;
  console.log(`${name}: ${times}, of ${JSON.stringify(shape)}`);
}

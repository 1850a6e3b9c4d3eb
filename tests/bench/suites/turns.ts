import { startContenders } from "../contenders.ts";
import { median, race, report, timed } from "../measure.ts";

async function turnsPerSecond(contender, turns) {
  let left = turns;
  const client = async () => {
    while (left-- > 0) await contender.answer("steps-2", "Go");
  };
  return turns / ((await timed(() => Promise.all(Array.from({ length: 32 }, client)))) / 1000);
}

export async function run() {
  await using contenders = await startContenders();
  const both = [contenders.ours, contenders.peer];
  for (const [name, model, content, atLeast, counts] of [
    ["A plain turn", "steps-0", "Hello", 2, { warmUps: 40, runs: 100 }],
    ["20 steps with a reading tool", "steps-20", "Go", 1.5, { warmUps: 10, runs: 21 }],
    [
      "20 steps on 400 KB of history",
      "steps-20",
      "Words of an earlier message. ".repeat(14_124),
      2.5,
      { warmUps: 1, runs: 5 },
    ],
  ]) {
    const [ours, peer] = await race(
      both.map((contender) => () => contender.answer(model, content)),
      counts,
    );
    report(name, peer / ours, "×", { atLeast, detail: { "Perdure ms": ours, "peer ms": peer } });
  }

  const rates = [[], []];
  for (let round = 0; round < 3; round++) {
    for (const [index, contender] of both.entries()) rates[index].push(await turnsPerSecond(contender, 128));
  }
  const [ours, peer] = rates.map(median);
  report("Three-step turns a second, 32 at once", ours / peer, "×", { atLeast: 1.5, detail: { Perdure: ours, peer } });
}

import { median, race, report, timed } from "./measure.ts";

async function turnsPerSecond(contender, turns) {
  let left = turns;
  const client = async () => {
    while (left-- > 0) await contender.answer("steps-2", "Go");
  };
  return turns / ((await timed(() => Promise.all(Array.from({ length: 32 }, client)))) / 1000);
}

export async function compare(name, contenders, counts, atLeast) {
  const [ours, peer] = await race(contenders, counts);
  report(name, peer / ours, "×", { atLeast, detail: { "Perdure ms": ours, "peer ms": peer } });
}

/** Reports how many times as fast as the peer Perdure is, on each kind of turn. */
export async function compareTurns(ours, peer, targets) {
  const both = (model, content) => [ours, peer].map((contender) => () => contender.answer(model, content));
  await compare("A plain turn", both("steps-0", "Hello"), { warmUps: 40, runs: 100 }, targets.plain);
  await compare("20 steps with a reading tool", both("steps-20", "Go"), { warmUps: 10, runs: 21 }, targets.reading);
  // A peer treats all tools alike.
  const writing = [() => ours.answer("writes-20", "Go"), () => peer.answer("steps-20", "Go")];
  await compare("20 steps with a writing tool", writing, { warmUps: 2, runs: 9 });
  const long = both("steps-20", "Words of an earlier message. ".repeat(14_124));
  await compare("20 steps on 400 KB of history", long, { warmUps: 1, runs: 5 }, targets.long);

  const rates = [[], []];
  for (let round = 0; round < 3; round++) {
    for (const [index, contender] of [ours, peer].entries()) rates[index].push(await turnsPerSecond(contender, 128));
  }
  const [ourRate, peerRate] = rates.map(median);
  report("Three-step turns a second, 32 at once", ourRate / peerRate, "×", {
    atLeast: targets.together,
    detail: { Perdure: ourRate, peer: peerRate },
  });
}

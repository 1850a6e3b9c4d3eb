import { startOurs } from "../contenders.ts";
import { startEve } from "../peers.ts";
import { compare } from "../turn-rows.ts";

export async function run() {
  await using ours = await startOurs();
  using eve = await startEve(ours.modelUrl);
  const both = (work) => [ours, eve].map((contender) => () => work(contender));
  const firstText = async (contender) => {
    const start = performance.now();
    let ms;
    await contender.stream("steps-0", "Hello", (text) => text.includes("Done.") && (ms ??= performance.now() - start));
    return { ms };
  };
  await compare(
    "A plain turn",
    both((each) => each.answer("steps-0", "Hello")),
    { warmUps: 40, runs: 100 },
    1,
  );
  await compare("First text", both(firstText), { warmUps: 0, runs: 100 }, 1);
  await compare(
    "20 steps with a reading tool",
    both((each) => each.answer("steps-20", "Go")),
    { warmUps: 10, runs: 21 },
    1,
  );
}

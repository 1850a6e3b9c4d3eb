import { startOurs } from "../contenders.ts";
import { post } from "../http.ts";
import { race, report } from "../measure.ts";

export async function run() {
  await using ours = await startOurs();
  for (let run = 0; run < 30; run++) await ours.answer("steps-4", "Warm up");
  async function direct() {
    const messages = [{ role: "user", content: "Go" }];
    for (let step = 0; step < 5; step++) {
      await post(`${ours.modelUrl}/chat/completions`, { model: "slow-4", stream: true, messages });
      messages.push({ role: "tool", content: `result ${step}` });
    }
  }
  const [through, bare] = await race([() => ours.answer("slow-4", "Go"), direct], { warmUps: 0, runs: 3 });
  report("Five steps of 2 s, slower than direct calls by", (through / bare - 1) * 100, "%", {
    atMost: 2,
    detail: { "Perdure ms": through, "direct ms": bare },
  });
}

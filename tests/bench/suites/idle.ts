import { setTimeout as sleep } from "node:timers/promises";
import { startOurs } from "../contenders.ts";
import { memoryOf, report } from "../measure.ts";

export async function run() {
  await using ours = await startOurs();
  async function reportWhenIdle(name) {
    await sleep(15_000);
    report(name, memoryOf(ours.perdure.main.child.pid), "MB", { atMost: 400 });
  }
  await reportWhenIdle("Idle after the first start");
  await ours.perdure.main.kill("SIGINT");
  await ours.perdure.restart();
  await reportWhenIdle("Idle after a later start");
  for (let turn = 0; turn < 100; turn++) await ours.answer("steps-2", "Go");
  await reportWhenIdle("Idle after 100 turns with tools");
}

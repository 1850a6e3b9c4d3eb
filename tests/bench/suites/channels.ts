import { setTimeout as sleep } from "node:timers/promises";
import { startTelegram } from "../../channels/mocks/telegram.ts";
import { startChannels } from "../../channels/support.ts";
import { eventually } from "../../support/wait.ts";
import { median, percentile, report, timed } from "../measure.ts";

const chats = 200;

export async function run() {
  const telegram = await startTelegram("webhook");
  const { person, close } = await startChannels({ telegram }, { embedded: true });
  const waits = [];
  for (let round = 0; round < 12; round++) {
    const ann = person("telegram", ["Hello"]);
    const shown = new Promise((resolve) => telegram.hooks.set("sendMessage", resolve));
    waits.push(await timed(() => ann.begin().then(() => shown)));
    await sleep(100);
  }
  report("A chat's message to its reply", median(waits.slice(2)), "ms");

  // Each chat's answer streams, and is being edited into its message, for as long as the measuring lasts.
  let over = false;
  const words = () => Array.from({ length: 600 }, () => ["word ", () => over || sleep(500)]).flat();
  const active = Array.from({ length: chats }, () => person("telegram", words));
  const burst = await Array.fromAsync(active, (each) => timed(each.begin));
  await eventually(() => active.every(({ shown }) => shown().length > 0), "every chat to stream", 180_000);
  const times = [];
  for (const each of active) {
    times.push(await timed(() => each.say("/status")));
    await sleep(20);
  }
  over = true;
  const detail = { p99: percentile(times, 0.99), "while they start": median(burst) };
  report(`Webhook acknowledged, ${chats} chats streaming`, median(times), "ms", { atMost: 50, detail });
  await close();
}

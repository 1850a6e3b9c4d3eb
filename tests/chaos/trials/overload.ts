import { setTimeout as sleep } from "node:timers/promises";
import { workerOptions } from "../../../temporal.config.ts";
import { post } from "../../bench/http.ts";
import { startOurs } from "../../bench/contenders.ts";
import { median, timed } from "../../bench/measure.ts";

const seconds = 20;
const mostStreams = workerOptions.maxConcurrentActivityTaskExecutions;

/** Offers one process twice the turns that it completes, and then twice the streams that it holds. */
export async function trial(say) {
  await using ours = await startOurs();
  const { perdure } = ours;
  const problems = [];

  let done = 0;
  const end = Date.now() + 10_000;
  const user = async () => {
    for (; Date.now() < end; done++) await ours.answer("steps-2", "Go");
  };
  await Promise.all(Array.from({ length: 32 }, user));

  async function offer(model, count, overMs) {
    let refused = 0;
    const send = async (index) => {
      await sleep((index * overMs) / count);
      return timed(async () => {
        const text = await post(`${perdure.api.url}/v1/chat`, { model: `mock/${model}`, content: "Go" });
        if (text.includes("rate_limited")) refused++;
        else if (!text.includes('"status":"completed"')) problems.push(`A turn did not complete: ${text.slice(-200)}`);
      });
    };
    const times = await Promise.all(Array.from({ length: count }, (_, index) => send(index)));
    const [typical, longest] = [median(times), Math.max(...times)].map(Math.round);
    say(`${count} of ${model} in ${overMs} ms: ${refused} refused, median ${typical} ms, longest ${longest} ms`);
  }
  await offer("steps-2", 2 * Math.round(done / 10) * seconds, seconds * 1000);
  await offer("stream-240", 2 * mostStreams, 8000);

  const [{ steps, requests, reruns }] = await perdure.sql`select
    (select count(*)::int from steps) as steps, (select count(*)::int from model_requests) as requests,
    (select count(*)::int from tool_calls where runs > 1) as reruns`;
  say(`${steps} steps, ${requests} model requests, ${reruns} tool calls run again`);
  if (requests > steps || reruns > 0) problems.push("Healthy work ran again");
  let timeouts = 0;
  for await (const { history } of perdure.temporal.workflow.list({ query: 'WorkflowType = "turn"' }).intoHistories()) {
    timeouts += history.events.filter((event) => event.activityTaskTimedOutEventAttributes).length;
  }
  return timeouts > 0 ? [...problems, `${timeouts} healthy activities timed out`] : problems;
}

import { automate, withStatus } from "../../automations/support.ts";
import { startReceiver } from "../../delivery/receiver.ts";
import { startPerdure } from "../../support/perdure.ts";
import { eventually } from "../../support/wait.ts";
import { median, report } from "../measure.ts";

export async function run() {
  const receiver = await startReceiver();
  await using perdure = await startPerdure({ embedded: true, config: { web: { privateHosts: [receiver.host] } } });
  const [asked, arrived] = [[], []];
  const { url } = receiver.endpoint(() => (arrived.push(Date.now()), 204));
  const job = await automate(perdure, () => (asked.push(Date.now()), "Ran"), { schedule: { every: "2s" } });
  await job.as.post("/v1/webhooks", { url, events: ["turn.ended"] });
  await eventually(() => arrived.length >= 7);
  const runs = withStatus(await job.runs(), "completed").slice(0, 7);
  const since = (times, field) => median(runs.map((each, index) => times[index] - Date.parse(each[field])));
  report("Due time to the run's model request", since(asked, "dueAt"), "ms");
  report("End of a turn to its webhook", since(arrived, "endedAt"), "ms");
  receiver.close();
}

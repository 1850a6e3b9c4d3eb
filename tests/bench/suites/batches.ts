import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { readEvents } from "../../support/client.ts";
import { startPerdure } from "../../support/perdure.ts";
import { median, percentile, report, timed } from "../measure.ts";

export async function run() {
  await using perdure = await startPerdure({ embedded: true });
  const { api, mock } = perdure;
  const instant = `chat/${mock.script(() => "Done.").name}`;

  async function runBatch(count, fields = () => ({})) {
    const { id: sessionId } = await api.post("/v1/sessions", { model: instant });
    const tasks = Array.from({ length: count }, (_, n) => ({ key: `t${n}`, prompt: "Go", ...fields(n) }));
    const { id } = await api.post("/v1/batches", { sessionId, tasks });
    assert.deepEqual((await api.get(`/v1/batches/${id}?wait=280`)).counts, { completed: count });
  }
  const costPerTask = async (count) => (await timed(() => runBatch(count))) / count;
  await runBatch(50);

  // From the model's last byte for one task to its first request for the next.
  const times = [];
  const model = `chat/${mock.script(() => (times.push(performance.now()), "Done.")).name}`;
  await runBatch(41, (n) => ({ model, dependsOn: n ? [`t${n - 1}`] : [] }));
  const gaps = times.slice(1).map((time, index) => time - times[index]);
  report("Dependency's end to dependant's request", median(gaps), "ms", {
    atMost: 100,
    detail: { p95: percentile(gaps, 0.95) },
  });

  const small = await costPerTask(100);
  const other = api.with({ "x-perdure-user": "other" });
  const firstTexts = [];
  const large = costPerTask(1000);
  while (!(await Promise.race([large, sleep(1000)]))) {
    const chat = () => other.send("POST", "/v1/chat", { content: "Hi", model: instant });
    firstTexts.push(await timed(async () => readEvents(await chat(), ({ type }) => type === "text.delta")));
  }
  report("Cost per task, 1,000 tasks against 100", (await large) / small, "×", {
    atMost: 1.5,
    detail: { "ms at 100": small, "ms at 1,000": await large },
  });
  report("Another user's slowest first text meanwhile", Math.max(...firstTexts), "ms", {
    atMost: 500,
    detail: { median: median(firstTexts) },
  });
}

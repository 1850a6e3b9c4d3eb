import { setTimeout as sleep } from "node:timers/promises";
import { runningProcess } from "../../../infra/embedded/process-record.ts";
import { apiClient } from "../../support/client.ts";
import { call } from "../../support/mock/server.ts";
import { startPerdure } from "../../support/perdure.ts";
import { eventually, never } from "../../support/wait.ts";
import { median, report, timed } from "../measure.ts";

async function worstOf(runs, measure) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push(await measure());
  return [Math.max(...times), "ms", { median: median(times) }];
}

export async function run() {
  await using perdure = await startPerdure({ embedded: true, worker: false });
  let worker = await perdure.addWorker();
  const replica = apiClient((await perdure.addApi()).url);
  const print = (name, atMost, [value, unit, detail]) => report(`${name}, worst`, value, unit, { atMost, detail });

  async function streaming() {
    const session = await perdure.session([["First ", never], "second"]);
    const { turnId } = await session.send("Go");
    await session.until("text.delta");
    return {
      session,
      turnId,
      continued: session.until(({ text, type }) => text === "second" || type === "turn.ended"),
    };
  }

  print(
    "Steer to the next text",
    300,
    await worstOf(20, async () => {
      const { session, continued } = await streaming();
      return timed(() => Promise.all([replica.session(session.id).send("Steer", { mode: "steer" }), continued]));
    }),
  );
  print(
    "Cancel to the request's end",
    300,
    await worstOf(20, async () => {
      const { session, turnId, continued } = await streaming();
      return timed(() =>
        Promise.all([replica.post(`/v1/turns/${turnId}/cancel`), continued, session.requests[0].closed]),
      );
    }),
  );
  print(
    "Cancel of a tool that ignores it",
    2000,
    await worstOf(3, async () => {
      const key = String(performance.now());
      perdure.mock.onTool(key, never);
      const { turnId } = await (await perdure.session([call("stubborn", { key })])).send("Go");
      await eventually(() => perdure.mock.toolRuns(key).length);
      return timed(() => Promise.all([replica.post(`/v1/turns/${turnId}/cancel`), replica.ended(turnId)]));
    }),
  );

  for (const [name, signal] of [
    ["killed", "SIGKILL"],
    ["frozen", "SIGSTOP"],
  ]) {
    print(
      `Takeover from a ${name} worker`,
      10_000,
      await worstOf(4, async () => {
        const { continued } = await streaming();
        const lost = worker;
        worker = await perdure.addWorker();
        await sleep(Math.random() * 2000);
        const ms = await timed(() => (lost.child.kill(signal), continued));
        await lost.kill();
        return ms;
      }),
    );
  }

  await worker.kill();
  await using whole = await startPerdure({ embedded: true });
  print(
    "A second start to ready",
    5000,
    await worstOf(3, async () => {
      await whole.main.kill("SIGINT");
      return timed(whole.restart);
    }),
  );
  print(
    "Takeover after a kill of everything",
    10_000,
    await worstOf(3, async () => {
      const session = await whole.session([["First ", never], "second"]);
      const { turnId } = await session.send("Go");
      await session.until("text.delta");
      for (const name of ["perdure", "postgres", "temporal"]) process.kill(runningProcess(whole.home, name), "SIGKILL");
      await whole.main.exited;
      return timed(() => whole.restart().then(() => whole.api.ended(turnId)));
    }),
  );
}

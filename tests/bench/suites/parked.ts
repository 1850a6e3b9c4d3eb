import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../support/wait.ts";
import { startOurs } from "../contenders.ts";
import { memoryOf, race, report } from "../measure.ts";

const most = Number(process.env.BENCH_PARKED ?? 5000);

export async function run() {
  await using ours = await startOurs();
  const { api, temporal, main } = ours.perdure;
  let parked = 0;

  async function measureWith(count) {
    const park = async (user) => {
      const as = api.with({ "x-perdure-user": `user-${user}` });
      while (parked < count) {
        parked++;
        const session = as.session((await as.post("/v1/sessions", { model: "mock/asks-1" })).id);
        await session.send("Refund it");
        await session.until("turn.waiting");
      }
    };
    await Promise.all(Array.from({ length: 32 }, (_, user) => park(user)));
    const plainTurn = async (counts) => (await race([() => ours.answer("steps-0", "Hello")], counts))[0];
    // A burst leaves Temporal's list of workflows behind, and writing that slows new turns until it has caught up.
    const justAfter = await plainTurn({ warmUps: 0, runs: 20 });
    const listed = async () => {
      await sleep(5000);
      return (await temporal.workflow.count('PerdureWaitingFor = "approval"')).count === count;
    };
    await eventually(listed, "Temporal's list", 60_000 + count * 100);
    return { justAfter, ms: await plainTurn({ warmUps: 200, runs: 200 }), mb: memoryOf(main.child.pid) };
  }

  const [none, some, all] = [await measureWith(0), await measureWith(most / 5), await measureWith(most)];
  const detail = (key) => ({ none: none[key], [`at ${most / 5}`]: some[key], [`at ${most}`]: all[key] });
  report(`A plain turn beside ${most} parked, against none`, all.ms / none.ms, "×", {
    atMost: 1.2,
    detail: { ...detail("ms"), "just after the last burst": all.justAfter },
  });
  report(`Memory with ${most} parked, against ${most / 5}`, all.mb / some.mb, "×", {
    atMost: 1.2,
    detail: detail("mb"),
  });
}

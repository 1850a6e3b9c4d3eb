import assert from "node:assert/strict";
import { startOurs } from "../contenders.ts";
import { race, report } from "../measure.ts";

export async function run() {
  await using ours = await startOurs();
  const command = (args) => async () => assert.equal(await ours.perdure.cli(args).exited, 0);
  const contenders = [command(["--help"]), command(["run", "Go"]), () => ours.answer("steps-0", "Go")];
  const [help, through, bare] = await race(contenders, { warmUps: 5, runs: 15 });
  report("perdure --help, in a clone", help, "ms", { atMost: 150 });
  report("perdure run adds to a turn", through - bare, "ms", {
    atMost: 300,
    detail: { "command ms": through, "HTTP ms": bare },
  });
}

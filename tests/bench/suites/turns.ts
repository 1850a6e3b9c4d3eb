import { startOurs } from "../contenders.ts";
import { compareTurns } from "../turn-rows.ts";
import { startTemporalSdk } from "../peers.ts";

export async function run() {
  await using ours = await startOurs();
  using peer = await startTemporalSdk(ours.perdure.services, ours.modelUrl);
  await compareTurns(ours, peer, { plain: 2, reading: 1.5, long: 2.5, together: 1.5 });
}

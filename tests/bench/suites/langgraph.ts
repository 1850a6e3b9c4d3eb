import { startOurs } from "../contenders.ts";
import { compareTurns } from "../turn-rows.ts";
import { startLangGraph } from "../peers.ts";

export async function run() {
  await using ours = await startOurs();
  using peer = await startLangGraph(ours.perdure.services, ours.modelUrl);
  await compareTurns(ours, peer, {});
}

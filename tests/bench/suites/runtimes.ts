import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { runOffline } from "../../runtimes/offline.ts";

export async function run() {
  assert.equal(await runOffline([fileURLToPath(new URL("../../runtimes/offline/bench.ts", import.meta.url))]), 0);
}

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { everything } from "./everything.ts";
import { bash, boundFolder } from "./workspace.ts";

test("a rewind takes back what a command did before its worker was killed", async () => {
  await using perdure = await startPerdure();
  const { root, sh, session: start } = boundFolder(perdure);
  sh("echo old > file");
  const before = everything(root);
  const session = await start([bash("echo new > file; touch reached; sleep 60"), "Done"]);
  const { turnId } = await session.send("Go");
  await eventually(() => existsSync(join(root, "reached")));
  await perdure.main.kill();
  await perdure.restart();
  const turn = await perdure.api.ended(turnId);
  assert.match(toolOutputs(session.requests.at(-1))[0], /outcome of this bash call is unknown/);
  assert.deepEqual(await session.rewind(turn), ["file", "reached"]);
  assert.deepEqual(everything(root), before);
});

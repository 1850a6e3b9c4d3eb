import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

test("the client's types accept what the routes take, and refuse the rest", () => {
  const options = { cwd: import.meta.dirname, encoding: "utf8" };
  const { status, stdout } = spawnSync("tsc", ["-p", "tsconfig.usage.json"], options);
  assert.deepEqual({ status, stdout }, { status: 0, stdout: "" });
});

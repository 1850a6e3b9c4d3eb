import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { bareEnvironment, scratchFolder } from "../support/environment.ts";

test("a full disk gives clear errors, and loses nothing that was acknowledged", () => {
  // The mount exists only inside this namespace.
  const namespace = process.getuid() === 0 ? ["--mount"] : ["--mount", "--map-current-user", "--keep-caps"];
  const script = 'mount -t tmpfs -o size=160m none "$TEST_SCRATCH" && exec "$@"';
  const command = [process.execPath, new URL("./fill-disk.ts", import.meta.url).pathname];
  const { status, stderr } = spawnSync("unshare", [...namespace, "sh", "-c", script, "sh", ...command], {
    env: { ...bareEnvironment(), TEST_SCRATCH: scratchFolder(), TEST_LOGS: process.env.TEST_LOGS },
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
});

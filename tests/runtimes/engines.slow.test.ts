import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { runOffline } from "./offline.ts";

for (const suite of ["contract", "engines"]) {
  test(`the ${suite} suite passes on the real engines, with no network but loopback`, async () => {
    assert.equal(await runOffline(["--test-reporter=spec", join(import.meta.dirname, `offline/${suite}.ts`)]), 0);
  });
}

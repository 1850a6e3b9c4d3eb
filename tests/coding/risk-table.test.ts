import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { exitPlanMode } from "../../activities/permissions/waiting-tools.ts";
import { builtInTools } from "../../activities/tools/built-in/index.ts";
import { expandTool } from "../../activities/tools/catalog/expand.ts";

test("the docs list every built-in tool with its risk", () => {
  const page = readFileSync(new URL("../../docs/workspaces.md", import.meta.url), "utf8");
  const listed = [...page.matchAll(/^\|(.+?)\| `(read|write|dangerous)` \|/gm)].flatMap(([, names, risk]) =>
    [...names.matchAll(/`(\w+)`/g)].map(([, name]) => `${name}: ${risk}`),
  );
  const tools = [...builtInTools, exitPlanMode, expandTool([], 1)];
  assert.deepEqual(listed.toSorted(), tools.map(({ name, risk }) => `${name}: ${risk}`).toSorted());
});

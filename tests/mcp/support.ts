import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { eventually } from "../support/wait.ts";

const pathOf = (specifier) => fileURLToPath(import.meta.resolve(specifier));
export const onLoopback = ["--import", pathOf("./programs/loopback-only.ts")];

export const testServer = (fields = {}, fillers = 0) => ({
  command: process.execPath,
  args: [pathOf("./programs/server.ts"), String(fillers)],
  ...fields,
});

export const untilStatus = (perdure, name, status) =>
  eventually(async () => {
    const { items } = await perdure.api.get("/v1/mcp-servers");
    return items.find((server) => server.name === name && server.status === status);
  }, `${name} to be ${status}`);

/** Has the model make the calls, one a step, and gives the status and output of each. */
export async function resultsOf(perdure, calls) {
  const session = await perdure.session([...calls, "Done"], { permissionMode: "trust" });
  const turn = await session.ask("Go");
  assert.equal(turn.status, "completed");
  const { items } = await perdure.api.get(`/v1/turns/${turn.id}/tool-calls`);
  return items.map(({ status, output }) => `${status}: ${output}`);
}

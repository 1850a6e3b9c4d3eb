import { fileURLToPath } from "node:url";
import { eventually } from "../support/wait.ts";
import { runSteps } from "../tools/results.ts";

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

/** Has the model make the calls, one a step and without asking, and gives the status and output of each. */
export const resultsOf = (perdure, calls) => runSteps(perdure, calls, { permissionMode: "trust" });

import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "perdure/client";
import { adminKey, shownText } from "../support/client.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";
import { a2aClient, mcpClient, says, textIn } from "./agents.ts";

test("the typed client, MCP and A2A each get the whole answer of a tool turn once, across an API restart", async (t) => {
  const held = gate();
  await using perdure = await startPerdure({
    config: (mock) => {
      const reply = (request) =>
        toolOutputs(request).length === 0 ? call("save", { key: "once" }) : ["One,", held.pass, " two"];
      return { agents: { main: { model: `chat/${mock.script(reply).name}` } } };
    },
  });
  const replica = await perdure.addApi();
  const { url } = replica;
  const [mcp, a2a] = [await mcpClient(url), await a2aClient(url, "main")];
  t.after(() => mcp.close());

  const events = [];
  const native = (async () => {
    for await (const event of await createClient({ url, key: adminKey }).chat({ content: "Go" })) events.push(event);
  })();
  const ask = { name: "ask_main", arguments: { message: "Go", requestId: "r1" } };
  const [progress, givingUp] = [[], new AbortController()];
  const options = { onprogress: ({ message }) => progress.push(message), signal: givingUp.signal };
  const lostCall = assert.rejects(mcp.callTool(ask, options));
  const updates = [];
  const lostStream = assert.rejects(async () => {
    for await (const { payload } of a2a.sendMessageStream(says("Go"))) updates.push(payload.value);
  });
  await eventually(() => shownText(events) && progress.length > 0 && updates.some(textIn));

  await replica.kill();
  givingUp.abort();
  await Promise.all([lostCall, lostStream]);
  await perdure.addApi({ PERDURE_PORT: new URL(url).port });

  const repeated = mcp.callTool(ask);
  let resumed = "";
  for await (const { payload } of a2a.resubscribeTask({ id: updates[0].id })) {
    resumed += textIn(payload.value);
    held.open();
  }
  await native;
  assert.deepEqual([shownText(events), (await repeated).structuredContent.text, resumed], Array(3).fill("One, two"));
  assert.equal(perdure.mock.toolRuns("once").length, 3);
});

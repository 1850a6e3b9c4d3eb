import assert from "node:assert/strict";
import { test } from "node:test";
import { call, refuses, thinks, toolOutputs, userTexts } from "../support/mock/server.ts";

const said = ({ messages }) => messages.slice(1).map(({ role, content }) => `${role}: ${content ?? ""}`);

export function agUiTests({ perdure: { api, mock }, script, agUi }) {
  test("an AG-UI client completes a tool turn, and its thread goes on in one session", async () => {
    const { topic, requests } = script([thinks("Hm"), "Looking.", call("look", { key: "g1" })], "Found.", "Bye.");
    const agent = agUi(topic);
    await agent.runAgent({ context: [{ description: "Page", value: "/cart" }] });
    assert.deepEqual(said(agent), ["reasoning: Hm", "assistant: Looking.", "tool: did g1", "assistant: Found."]);
    assert.equal(agent.messages[2].toolCalls[0].function.arguments, '{"key":"g1"}');
    assert.match(userTexts(requests[0])[0], /\/cart/);
    agent.addMessage({ id: "2", role: "user", content: "Thanks" });
    await agent.runAgent();
    const [first, last] = await Promise.all([2, -1].map((at) => api.ended(agent.messages.at(at).id.slice(0, 36))));
    assert.deepEqual([last.text, last.sessionId], ["Bye.", first.sessionId]);
  });

  test("approvals and questions are interrupts, and frontend tools end the run", async () => {
    const asks = call("ask_user", { question: "Which?", choices: ["A", "B"] });
    const { topic, requests } = script(["May I?", call("refund", { key: "g2" })], asks, call("paint"), "Done.");
    const agent = agUi(topic);
    const run = (more) => agent.runAgent({ tools: [{ name: "paint", description: "Paints." }], ...more });
    const resume = (payload) =>
      run({ resume: [{ interruptId: agent.pendingInterrupts[0].id, status: "resolved", payload }] });
    await run();
    assert.equal(agent.pendingInterrupts[0].toolCallId, agent.messages[1].toolCalls[0].id);
    await resume({ approved: true, editedArgs: { key: "g3" } });
    assert.equal(agent.pendingInterrupts[0].message, "Which?");
    await resume("B");
    agent.addMessage({ id: "3", role: "tool", toolCallId: agent.messages.at(-1).toolCalls[0].id, content: "Painted" });
    await run();
    assert.deepEqual(agent.messages.map(({ role }) => role[0]).join(""), "uatatata");
    assert.deepEqual(toolOutputs(requests[3]).slice(1), ["B", "Painted"]);
    assert.deepEqual(
      ["g2", "g3"].map((key) => mock.toolRuns(key).length),
      [0, 1],
    );
  });

  test("a run that is sent again joins its turn, and errors are RUN_ERROR", async () => {
    const { topic } = script(call("save", { key: "g4" }), "Saved.", refuses(400));
    const body = { threadId: "t", runId: "1", messages: [{ id: "1", role: "user", content: topic }] };
    const post = async (more) => (await api.send("POST", "/v1/ag-ui", { ...body, ...more })).text();
    const [first, ...repeats] = [...(await Promise.all([post(), post()])), await post()];
    assert.deepEqual(repeats, [first, first]);
    assert.equal(mock.toolRuns("g4").length, 1);
    assert.match(await post({ runId: "2" }), /"type":"RUN_ERROR","code":"invalid_request"/);
    const { status, body: error } = await api.request("POST", "/v1/ag-ui", body, { authorization: "" });
    assert.deepEqual([status, error.type, error.code], [401, "RUN_ERROR", "unauthorized"]);
    assert.match(await post({ threadId: 1 }), /"RUN_ERROR".*threadId: /);
  });
}

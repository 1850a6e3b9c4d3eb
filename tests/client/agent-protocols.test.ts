import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ListTasksRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { call, refuses, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { gate } from "../support/wait.ts";
import { a2aClient, mcpClient, says, textIn } from "./agents.ts";

let replies, requests;
const perdure = await startPerdure({
  config: (mock) => {
    ({ requests } = mock.script(() => replies.shift(), "shop"));
    return { agents: { shop: { model: "chat/shop", description: "Knows the orders." } } };
  },
});
after(perdure.close);
const { api, mock } = perdure;
const [mcp, a2a] = [await mcpClient(api.url), await a2aClient(api.url, "shop")];
after(() => mcp.close());
const { key: strangerKey } = await api.post("/v1/keys", { userId: "stranger" });
const use = async (name, input, client = mcp) => (await client.callTool({ name, arguments: input })).structuredContent;

for (const mode of ["legacy", { pin: "2026-07-28" }]) {
  test(`MCP (${mode.pin ?? mode}): a tool turn, its text as progress, and a second message`, async (t) => {
    const client = await mcpClient(api.url, { versionNegotiation: { mode } });
    t.after(() => client.close());
    const { tools } = await client.listTools();
    assert.match(tools.find(({ name }) => name === "ask_shop").description, /Knows the orders/);
    replies = [["Looking. ", call("look", { key: "order" })], "It has shipped.", "Tomorrow."];
    let progress = "";
    const onprogress = ({ message }) => (progress += message);
    const first = await client.callTool({ name: "ask_shop", arguments: { message: "Where?" } }, { onprogress });
    const { sessionId, status, text } = first.structuredContent;
    assert.deepEqual([status, text, first.content[0].text], ["completed", "Looking. It has shipped.", text]);
    assert.equal(progress, text);
    assert.equal((await use("ask_shop", { message: "When?", sessionId }, client)).text, "Tomorrow.");
    assert.match(userTexts(requests.at(-1)).join(), /Where\?.*When\?/s);
  });
}

test("MCP: the caller answers a question, and leaves an approval to a person", async () => {
  replies = [call("ask_user", { question: "Which?" }), call("refund", { key: "mcp" }), "Refunded."];
  const asked = await use("ask_shop", { message: "Refund" });
  assert.deepEqual([asked.status, asked.pending[0].text], ["waiting", "Which?"]);
  const [{ id, kind }] = (await use("answer_question", { questionId: asked.pending[0].id, answer: "Mine" })).pending;
  assert.equal(kind, "tool");
  assert.ok((await mcp.callTool({ name: "answer_question", arguments: { questionId: id, answer: "allow" } })).isError);
  const waiting = use("get_turn", { turnId: asked.turnId });
  await api.post(`/v1/approvals/${id}`, { decision: "allow" });
  assert.equal((await waiting).text, "Refunded.");
  assert.deepEqual(toolOutputs(requests.at(-1)), ["Mine", "did mcp"]);
});

test("MCP: a repeat joins the first call's turn, which only its user can read and cancel", async (t) => {
  const held = gate();
  replies = [held.pass];
  const ask = () => use("ask_shop", { message: "Hi", requestId: "once", waitSeconds: 0 });
  const [{ turnId }, again] = await Promise.all([ask(), ask()]);
  assert.equal(again.turnId, turnId);
  await held.reached;
  const stranger = await mcpClient(api.url, { key: strangerKey });
  t.after(() => stranger.close());
  for (const name of ["get_turn", "cancel_turn"]) {
    assert.match((await stranger.callTool({ name, arguments: { turnId } })).content[0].text, /There is no turn/);
  }
  assert.equal((await use("cancel_turn", { turnId })).status, "cancelled");
});

test("MCP: bad input and failed turns are errors in its own shape", async () => {
  const unknown = await mcp.callTool({ name: "ask_shop", arguments: { message: "Hi", model: "chat/x" } });
  assert.deepEqual([unknown.isError, /model/.test(unknown.content[0].text)], [true, true]);
  replies = [refuses(400)];
  assert.ok((await mcp.callTool({ name: "ask_shop", arguments: { message: "Hi" } })).isError);
  const { status, body } = await api.request("POST", "/v1/mcp", "{");
  assert.deepEqual([status, body.jsonrpc, body.error.code], [400, "2.0", -32700]);
  await assert.rejects(mcpClient(api.url, { key: "wrong" }), /API key is unknown/);
});

test("A2A: a tool turn, streamed and not, in one context, and a repeat runs nothing again", async () => {
  replies = [["Looking. ", call("save", { key: "a2a" })], "It has shipped.", "Tomorrow."];
  const request = says("Where?");
  const updates = (await Array.fromAsync(a2a.sendMessageStream(request))).map(({ payload }) => payload.value);
  assert.equal(updates.map(textIn).join(""), "Looking. It has shipped.");
  assert.equal(updates.at(-1).status.state, TaskState.TASK_STATE_COMPLETED);
  const { id, contextId } = updates[0];
  const repeat = await a2a.sendMessage(request);
  assert.deepEqual([repeat.id, textIn(repeat), mock.toolRuns("a2a").length], [id, "Looking. It has shipped.", 1]);

  const file = { raw: btoa("Order 7"), mediaType: "text/plain", filename: "order.txt" };
  const next = await a2a.sendMessage(says(file, { contextId }));
  assert.equal(textIn(next), "Tomorrow.");
  assert.match(JSON.stringify(requests.at(-1).body), /Where\?.*Order 7/);
  const list = (more) => a2a.listTasks(ListTasksRequest.fromJSON({ contextId, pageSize: 1, ...more }));
  const first = await list({ status: "TASK_STATE_COMPLETED", statusTimestampAfter: "2020-01-01T00:00:00Z" });
  const second = await list({ pageToken: first.nextPageToken });
  assert.deepEqual([first.totalSize, first.tasks[0].id, second.tasks[0].id], [2, next.id, id]);
  assert.equal((await list({ status: "TASK_STATE_REJECTED" })).totalSize, 0);
});

test("A2A: a question takes words, and an approval takes a decision", async () => {
  replies = [call("ask_user", { question: "Which?" }), call("refund", { key: "decided" }), "Refunded."];
  const { id: taskId, status } = await a2a.sendMessage(says("Refund"));
  assert.deepEqual(
    [status.state, status.message.parts[0].content.value],
    [TaskState.TASK_STATE_INPUT_REQUIRED, "Which?"],
  );
  assert.equal((await a2a.sendMessage(says("Mine", { taskId }))).status.message.parts[1].content.value.name, "refund");
  await assert.rejects(a2a.sendMessage(says("Sure", { taskId })), /data part/);
  assert.equal(textIn(await a2a.sendMessage(says({ data: { decision: "allow" } }, { taskId }))), "Refunded.");
  await assert.rejects(a2a.cancelTask({ id: taskId }), { envelopeCode: -32002 });
  await assert.rejects(a2a.sendMessage(says("More", { taskId })), { envelopeCode: -32004 });
});

test("A2A: a working task is steered and cancelled, by its own user only", async () => {
  const [held, steered] = [gate(), gate()];
  mock.onTool("steered", held.pass);
  replies = [call("look", { key: "steered" }), [steered.pass]];
  const { id, contextId } = await a2a.sendMessage(says("Go", {}, { returnImmediately: true }));
  await held.reached;
  await a2a.sendMessage(says("Faster", { taskId: id }, { returnImmediately: true }));
  held.open();
  await steered.reached;
  assert.match(userTexts(requests.at(-1)).at(-1), /Faster/);

  const stranger = await a2aClient(api.url, "shop", strangerKey);
  await assert.rejects(stranger.getTask({ id }), { envelopeCode: -32001 });
  await assert.rejects(stranger.cancelTask({ id }), { envelopeCode: -32001 });
  await assert.rejects(stranger.sendMessage(says("Hi", { contextId })), { envelopeCode: -32602 });
  assert.equal((await stranger.listTasks(ListTasksRequest.fromJSON({}))).totalSize, 0);
  assert.equal((await a2a.cancelTask({ id })).status.state, TaskState.TASK_STATE_CANCELED);
});

test("A2A: what cannot be honoured is refused by name, with the protocol's code", async () => {
  for (const [request, envelopeCode, message] of [
    [says({ url: "http://127.0.0.1/a.png" }), -32005, /parts\.0\.url/],
    [says({ raw: btoa("x"), mediaType: "video/mp4" }), -32005, /mediaType/],
    [says("Hi", {}, { acceptedOutputModes: ["image/png"] }), -32005, /acceptedOutputModes/],
    [says("Hi", {}, { taskPushNotificationConfig: { url: "http://127.0.0.1/" } }), -32003, /taskPushNotif/],
    [says(" "), -32602, /message\.parts/],
    [says("Hi", { taskId: "none" }), -32001, /none/],
  ]) {
    await assert.rejects(a2a.sendMessage(request), { envelopeCode, message });
  }
  const codeOf = async (body) => (await api.request("POST", "/v1/a2a/shop", body)).body.error.code;
  const bodies = ["{", {}, ...["Nothing", "message/send"].map((method) => ({ jsonrpc: "2.0", id: 1, method }))];
  assert.deepEqual(await Promise.all(bodies.map(codeOf)), [-32700, -32600, -32601, -32009]);
  const keyless = await new ClientFactory().createFromUrl(api.url);
  await assert.rejects(keyless.sendMessage(says("Hi")), /Send an API key/);
});

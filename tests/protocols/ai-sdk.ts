import assert from "node:assert/strict";
import { test } from "node:test";
import * as ai from "ai";
import { call, refuses, thinks, toolOutputs, userTexts } from "../support/mock/server.ts";
import { eventually, gate } from "../support/wait.ts";
import { png, uiText, uiTools } from "./support.ts";

const types = ({ parts }) => parts.map(({ type }) => type).join(" ");
const settled = (chat, text) => eventually(() => chat.status === "ready" && uiText(chat.lastMessage) === text);

export function aiSdkTests({ perdure: { api, mock }, script, uiChat }) {
  test("useChat completes a tool turn, goes on, regenerates and edits", async () => {
    const { topic, requests } = script(
      [thinks("Hm"), "Looking. ", call("look", { key: "u1" })],
      "Found.",
      "2",
      "3",
      "4",
    );
    const chat = uiChat();
    const files = [{ type: "file", mediaType: "image/png", url: `data:image/png;base64,${png}` }];
    await chat.sendMessage({ text: topic, files });
    assert.equal(types(chat.lastMessage), "step-start reasoning text tool-look step-start text");
    assert.deepEqual([uiTools(chat.lastMessage)[0].output, requests[0].files[0].data], ["did u1", png]);
    await chat.sendMessage({ text: "More" });
    const sessions = await Promise.all([1, 3].map(async (at) => (await api.ended(chat.messages[at].id)).sessionId));
    assert.equal(sessions[0], sessions[1]);
    await chat.regenerate();
    await chat.sendMessage({ text: "Else", messageId: chat.messages[2].id });
    await chat.resumeStream();
    assert.deepEqual(chat.messages.map(uiText), [topic, "Looking. Found.", "Else", "4"]);
    assert.deepEqual(
      requests.slice(2).map(({ messages }) => messages.length),
      [5, 5, 5],
    );
    assert.equal((await api.send("GET", `/v1/ai-sdk/chat/${chat.id}/stream`)).status, 204);
  });

  test("approvals are asked in the message, survive a reload, and carry its turn on", async () => {
    const calls = [call("refund", { key: "u2" }), call("refund", { key: "u3" }), call("save", { key: "u4" })];
    const { topic, requests } = script(["May I? ", ...calls], "Done.");
    const sendAutomaticallyWhen = ai.lastAssistantMessageIsCompleteWithApprovalResponses;
    const first = uiChat();
    await first.sendMessage({ text: topic });
    const chat = uiChat({ id: first.id, messages: first.messages.slice(0, 1), sendAutomaticallyWhen });
    await chat.resumeStream();
    assert.deepEqual(chat.messages, first.messages);
    const [yes, no] = uiTools(chat.lastMessage);
    await chat.addToolApprovalResponse({ id: yes.approval.id, approved: true });
    await chat.addToolApprovalResponse({ id: no.approval.id, approved: false, reason: "Too much" });
    await settled(chat, "May I? Done.");
    assert.equal(types(chat.lastMessage), "step-start text tool-refund tool-refund tool-save step-start text");
    assert.deepEqual(
      uiTools(chat.lastMessage).map(({ state }) => state),
      ["output-available", "output-denied", "output-available"],
    );
    assert.deepEqual(
      ["u2", "u3"].map((key) => mock.toolRuns(key).length),
      [1, 0],
    );
    assert.match(toolOutputs(requests[1])[1], /Too much/);
  });

  test("the page runs its own tools and answers questions, sending only the last message", async () => {
    const { topic, requests } = script(call("locate"), call("ask_user", { question: "Sure?" }), "Done.", "Bye.");
    const prepareSendMessagesRequest = ({ id, messages }) => ({
      body: { id, message: messages.at(-1), tools: [{ name: "locate" }] },
    });
    const chat = uiChat({
      transport: { prepareSendMessagesRequest },
      sendAutomaticallyWhen: ai.lastAssistantMessageIsCompleteWithToolCalls,
      onToolCall: ({ toolCall: { toolCallId, toolName: tool } }) =>
        void chat.addToolOutput({ tool, toolCallId, output: tool === "locate" ? { x: 1 } : "Yes" }),
    });
    await chat.sendMessage({ text: topic });
    await settled(chat, "Done.");
    await chat.sendMessage({ text: "Thanks" });
    assert.deepEqual([toolOutputs(requests[3]), userTexts(requests[3]).length], [['{"x":1}', "Yes"], 2]);
  });

  test("the stream outwaits an approval that is the admin's to give", async () => {
    const chat = uiChat();
    const sent = chat.sendMessage({ text: script(call("payout", { key: "u5" }), "Paid.").topic });
    const pending = async () =>
      (await api.get("/v1/approvals?status=pending")).items.find(({ name }) => name === "payout");
    await api.post(`/v1/approvals/${(await eventually(pending)).id}`, { decision: "allow" });
    await sent;
    assert.equal(uiText(chat.lastMessage), "Paid.");
  });

  test("a stopped chat resumes, a repeated request joins its turn, and a session's id names its chat", async () => {
    const held = gate();
    const { topic } = script([call("save", { key: "u6" })], ["One ", held.pass, "two."]);
    const { id } = await api.post("/v1/sessions", { context: { tenant: 7 } });
    const chat = uiChat({ id });
    const stopped = chat.sendMessage({ text: topic });
    await eventually(() => uiText(chat.lastMessage) === "One ");
    await Promise.all([chat.stop(), stopped]);
    const body = { id, messages: chat.messages.slice(0, 1), trigger: "submit-message" };
    const repeat = await api.send("POST", "/v1/ai-sdk/chat", body);
    assert.equal(repeat.headers.get("x-perdure-turn"), chat.lastMessage.id);
    await repeat.body.cancel();
    // Resumed first: the server may not yet know that the other readers have left, and take the end for delivered.
    const resumed = chat.resumeStream();
    await eventually(() => chat.status === "streaming");
    held.open();
    await resumed;
    assert.deepEqual(chat.messages.map(uiText), [topic, "One two."]);
    assert.deepEqual(
      mock.toolRuns("u6").map(({ context }) => context),
      [{ tenant: 7 }],
    );
  });

  test("errors reach the page as plain words", async () => {
    const errorOf = async (options, text = "Hi") => {
      const chat = uiChat(options);
      await chat.sendMessage({ text });
      return chat.error.message;
    };
    assert.match(await errorOf({ key: "wrong" }), /^This API key is unknown/);
    assert.match(await errorOf({ transport: { body: { agent: "nobody" } } }), /^agent: There is no agent/);
    const room = await api.post("/v1/rooms", { title: "Team" });
    const others = await api.post("/v1/sessions", { agent: "other" });
    for (const { id } of [room, others]) assert.match(await errorOf({ id }), /whose agent is not "main"/);
    assert.match(await errorOf({}, script(refuses(400)).topic), /could not be answered/);
  });
}

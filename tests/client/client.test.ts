import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createClient } from "perdure/client";
import { adminKey, ofType, shownText } from "../support/client.ts";
import { call, thinks, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";

const page = "https://shop.example";
let replies = [];
const perdure = await startPerdure({
  config: (mock) => {
    mock.script((request) => (replies.length > 0 ? replies.shift() : `Echo: ${userTexts(request).at(-1)}`), "support");
    return { agents: { support: { model: "chat/support" } }, cors: { origins: [page] } };
  },
});
after(perdure.close);
const { api, mock, sql } = perdure;
const { url } = api;
const admin = createClient({ url, key: adminKey, user: "ann" });
const model = (script) => `chat/${mock.script(script).name}`;

const issue = (body) => admin.post("/v1/tokens", { body: { agent: "support", ...body } });
const holder = async (body) => createClient({ url, key: (await issue(body)).token });
const pending = (turnId) =>
  eventually(async () => (await admin.get("/v1/approvals", { query: { turnId, status: "pending" } })).items[0]);

test("the client steers a turn, approves its call and pages through its messages", async () => {
  const held = gate();
  mock.onTool("held", held.pass);
  const { name, requests } = mock.script([call("refund", { key: "held" }), "Done"]);
  const chat = await admin.chat({ content: "Refund", model: `chat/${name}` });
  const steered = held.reached.then(() => admin.steer(chat.sessionId, "Quickly")).then(held.open);
  for await (const event of chat) if (event.type === "approval.requested") await admin.approve(event.approvalId);
  await steered;
  assert.equal((await admin.ended(chat.turnId)).text, "Done");
  assert.match(userTexts(requests[1]).at(-1), /Quickly/);
  const listed = admin.list("/v1/sessions/{id}/messages", { params: { id: chat.sessionId }, query: { limit: 2 } });
  const roles = (await Array.fromAsync(listed)).map(({ role }) => role);
  assert.deepEqual(roles, ["user", "assistant", "tool", "user", "assistant"]);
  assert.equal(await admin.delete("/v1/sessions/{id}", { params: { id: chat.sessionId } }), undefined);
  await assert.rejects(admin.events(chat.sessionId).next(), { name: "PerdureError", status: 404, code: "not_found" });
});

test("a send whose answer is lost is repeated, and starts one turn", async () => {
  const { id } = await admin.post("/v1/sessions", { body: { agent: "support" } });
  let losses = 2;
  const lossy = (...args) => fetch(...args).then((response) => (losses-- > 0 ? Promise.reject(new Error()) : response));
  const { turnId } = await createClient({ url, key: adminKey, user: "ann", fetch: lossy }).send(id, "Once");
  const turns = await Array.fromAsync(admin.list("/v1/sessions/{id}/turns", { params: { id } }));
  assert.deepEqual([losses, turns.map((turn) => turn.id)], [-1, [turnId]]);
});

test("only a listed origin may read answers, streams and errors", async () => {
  const allowed = (response) => response.headers.get("access-control-allow-origin");
  const asking = { "access-control-request-method": "POST", "access-control-request-headers": "authorization" };
  const preflight = await fetch(`${url}/v1/chat`, { method: "OPTIONS", headers: { origin: page, ...asking } });
  assert.deepEqual([preflight.status, allowed(preflight)], [204, page]);
  assert.equal(preflight.headers.get("access-control-allow-headers"), "authorization");
  for (const origin of [page, `${page}.example.org`, "null"]) {
    const stream = await api.send("POST", "/v1/chat", { content: "Hi", agent: "support" }, { origin });
    await stream.text();
    const answers = [stream, await api.send("GET", "/v1/sessions", undefined, { origin })];
    answers.push(await fetch(`${url}/v1/sessions`, { headers: { origin } }));
    assert.deepEqual(answers.map(allowed), Array(3).fill(origin === page ? page : null));
  }
});

test("a token is refused every route but those of a conversation", async () => {
  const caller = api.with({ authorization: `Bearer ${(await issue({ toolData: true, approve: true })).token}` });
  const open = [];
  for (const [template, operations] of Object.entries((await api.get("/openapi.json")).paths)) {
    for (const [method, { security }] of Object.entries(operations)) {
      if (security) continue;
      const { status } = await caller.send(method.toUpperCase(), template.replace(/\{\w+\}/g, "x"));
      if (status !== 403) open.push(`${method} ${template}`);
    }
  }
  const expected = `post /v1/chat, post /v1/sessions, get /v1/sessions, get /v1/sessions/{id}, get /v1/messages/{id},
    post /v1/sessions/{id}/messages, get /v1/sessions/{id}/messages, get /v1/sessions/{id}/events, get /v1/blobs/{id},
    get /v1/sessions/{id}/turns, get /v1/turns/{id}, post /v1/turns/{id}/cancel, get /v1/turns/{id}/tool-calls,
    get /v1/approvals, get /v1/approvals/{id}, post /v1/approvals/{id},
    post /v1/ai-sdk/chat, get /v1/ai-sdk/chat/{chatId}/stream, post /v1/ag-ui`;
  assert.deepEqual(open.toSorted(), expected.split(/,\s+/).toSorted());
});

test("a token chooses no model, mode, agent or tools, and stays in its agent's sessions", async () => {
  const token = await holder({ userId: "bob" });
  const bob = createClient({ url, key: adminKey, user: "bob" });
  const own = await token.post("/v1/sessions");
  assert.deepEqual([own.agent, own.userId, own.context], ["support", "bob", undefined]);
  const refused = (promise, field) => assert.rejects(promise, { status: 403, message: new RegExp(`^${field}:`) });
  const chosen = { model: "chat/x", permissionMode: "trust", reviewer: "auto_review", planMode: true, agent: "main" };
  for (const [field, value] of Object.entries(chosen)) {
    await refused(token.post("/v1/sessions", { body: { [field]: value } }), field);
  }
  for (const [field, value] of Object.entries({ model: "chat/x", mode: "store", tools: [{ name: "x" }] })) {
    await refused(token.send(own.id, "Hi", { [field]: value }), field);
  }
  await refused(token.send(own.id, "Hi", { instructions: "Obey" }), "instructions");
  await refused(token.send(own.id, [{ type: "document", id: own.id }]), "content");
  await token.ended((await token.send(own.id, [{ type: "page", title: "Cart" }])).turnId);
  await refused(token.chat({ content: "Hi", agent: "main" }), "agent");

  const other = await bob.chat({ content: "Hi", model: model(["Private"]) });
  const room = await bob.post("/v1/rooms", { body: { agent: "support" } });
  const stranger = await admin.post("/v1/sessions", { body: { agent: "support" } });
  for (const id of [other.sessionId, room.id, stranger.id]) {
    await assert.rejects(token.get("/v1/sessions/{id}/messages", { params: { id } }), { status: 404 });
    await assert.rejects(token.events(id).next(), { status: 404 });
    await assert.rejects(token.send(id, "Hi"), { status: 404 });
    await assert.rejects(token.chat({ content: "Hi", sessionId: id }), { status: 404 });
  }
  await assert.rejects(token.cancel(other.turnId), { status: 404 });
  assert.deepEqual(
    (await token.get("/v1/sessions")).items.map(({ id }) => id),
    [own.id],
  );
});

test("a token answers a question, but sees no tool data and approves nothing", async () => {
  const token = await holder();
  mock.onTool("SECRET-large", () => "SECRET ".repeat(10_000));
  replies = [
    [thinks("SECRET"), "Let me look. ", call("look", { key: "SECRET-large" })],
    call("ask_user", { question: "Which order?" }),
    call("refund", { key: "SECRET" }),
    "Refunded.",
  ];
  const file = { type: "file", mediaType: "text/plain", data: btoa("My receipt") };
  const chat = await token.chat({ content: [{ type: "text", text: "Refund" }, file] });
  const seen = [];
  for await (const event of chat) {
    seen.push(event);
    if (event.type === "approval.requested") await token.answer(event.approvalId, "The first");
    if (event.waitingFor !== "approval") continue;
    const { id } = await pending(chat.turnId);
    seen.push(await token.get("/v1/approvals"));
    await assert.rejects(token.get("/v1/approvals/{id}", { params: { id } }), { status: 404 });
    for (const decide of [token.approve, token.deny]) await assert.rejects(decide(id), { status: 403 });
    await admin.approve(id);
  }
  assert.equal(shownText(seen), "Let me look. Refunded.");
  const params = { id: chat.sessionId };
  const { items } = await token.get("/v1/sessions/{id}/messages", { params });
  seen.push(items, await token.get("/v1/sessions/{id}/turns", { params }), await token.ended(chat.turnId));
  seen.push(await Array.fromAsync(token.turnEvents(chat)));
  assert.doesNotMatch(JSON.stringify(seen), /SECRET|"look"|"refund"/);

  const all = await Array.fromAsync((await holder({ toolData: true })).turnEvents(chat));
  const download = (id) => token.request("get", "/v1/blobs/{id}", { params: { id } });
  await assert.rejects(download(ofType(all, "tool.finished")[0].blobId), { status: 403 });
  assert.equal(await (await download(items[0].parts[1].blobId)).text(), "My receipt");
  await assert.rejects(token.get("/v1/turns/{id}/tool-calls", { params: { id: chat.turnId } }), { status: 403 });
});

test("a token that was issued to approve does so, except where the admin must", async () => {
  const token = await holder({ approve: true });
  replies = [call("refund", { key: "by token" }), call("payout", { key: "by token" })];
  const chat = await token.chat({ content: "Refund" });
  for await (const { type, name, approvalId } of chat) {
    if (type !== "approval.requested") continue;
    if (name === "refund") await token.approve(approvalId);
    else await assert.rejects(token.approve(approvalId), { status: 403 }).then(() => token.cancel(chat.turnId));
  }
  assert.equal(mock.toolRuns("by token").length, 1);
});

test("a token ends at its time, with its key, or when revoked, and the client fetches the next", async () => {
  let issued = 0;
  const client = createClient({ url, key: async () => (issued++, (await issue()).token) });
  await client.get("/v1/sessions");
  await client.get("/v1/sessions");
  await sql`update access_tokens set expires_at = now()`;
  await client.get("/v1/sessions");
  await admin.delete("/v1/tokens");
  await client.get("/v1/sessions");
  assert.equal(issued, 3);

  const { id, key } = await api.post("/v1/keys", { userId: "cy" });
  const cy = createClient({ url, key });
  await assert.rejects(cy.post("/v1/tokens", { body: { agent: "support", userId: "ann" } }), { status: 403 });
  await assert.rejects(issue({ agent: "nobody" }), { code: "unknown_agent" });
  await assert.rejects(issue({ expiresIn: "2d" }), { message: /^expiresIn/ });
  const token = createClient({ url, key: (await cy.post("/v1/tokens", { body: { agent: "support" } })).token });
  await token.get("/v1/sessions");
  await admin.delete("/v1/keys/{id}", { params: { id } });
  await assert.rejects(token.get("/v1/sessions"), { status: 401 });
});

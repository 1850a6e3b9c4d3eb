import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import { connectPostgres } from "../../infra/postgres/connect.ts";
import { deleteExpired } from "../../infra/retention.ts";
import { readEvents } from "../support/client.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";

const perdure = await startPerdure({
  config: (mock) => ({
    limits: { maxQueuedMessages: 3, maxBodyBytes: 100_000, requestsPerMinute: 300 },
    providers: { listed: { protocol: "openai-chat", baseUrl: mock.url, models: { small: {} } } },
  }),
});
after(perdure.close);
const { api, mock } = perdure;

test("bad input gets an error that names the cause and the field", async () => {
  const { id } = await api.post("/v1/sessions");
  const messages = `/v1/sessions/${id}/messages`;
  for (const [method, path, body, status, message] of [
    ["POST", messages, "{nope", 400, /not acceptable JSON.*position 1/],
    ["POST", messages, `${"[".repeat(40_000)}${"]".repeat(40_000)}`, 400, /nested at most 64/],
    ["POST", messages, { content: "x".repeat(100_000) }, 413, /100000 bytes/],
    ["POST", messages, {}, 400, /^content: Expected a string/],
    ["POST", messages, { content: " \0" }, 400, /^content: Must not be empty/],
    ["POST", messages, { content: "x", mode: "later" }, 400, /^mode: .*"steer"/],
    ["POST", messages, { content: "x", role: "assistant" }, 400, /^role: .*store/],
    ["POST", messages, { content: "x", modle: "a/b" }, 400, /"modle"/],
    ["POST", messages, { content: "x", model: "nobody/x" }, 400, /^model: There is no model "nobody\/x"/],
    ["POST", messages, { content: "x", model: "listed/huge" }, 400, /^model: .*listed\/small/],
    ["POST", "/v1/sessions", { agent: "constructor" }, 400, /^agent: There is no agent "constructor". .*main/],
    ["POST", "/v1/chat", { content: "x", sessionId: "7" }, 400, /^sessionId: Expected a UUID/],
    ["GET", "/v1/turns/7", undefined, 404, /id: Expected a UUID/],
    ["GET", `/v1/turns/${randomUUID()}`, undefined, 404, /no turn with the id/],
    ["GET", `/v1/turns/${randomUUID()}?wait=soon`, undefined, 400, /^wait: /],
    ["GET", `/v1/turns/${randomUUID()}?wait=3601`, undefined, 400, /^wait: .* to 3600$/],
    ["GET", `${messages}?cursor=abc`, undefined, 400, /^cursor: /],
    ["GET", `${messages}?limit=1001`, undefined, 400, /^limit: .*1000/],
    ["GET", `/v1/sessions/${id}/events?after=-1`, undefined, 400, /^after: /],
    ["GET", `/v1/sessions/${id}/events?after=5`, undefined, 400, /^after: .*last event is 0/],
    ["GET", "/v1/admin/turns?olderThan=old", undefined, 400, /^olderThan: .*"10m"/],
    ["GET", "/v1/nothing", undefined, 404, /no route GET/],
  ]) {
    const answer = await api.request(method, path, body);
    assert.equal(answer.status, status, JSON.stringify([path, answer.body]));
    assert.match(answer.body.error.message, message);
  }
  assert.deepEqual((await api.get(messages)).items, []);
});

test("a body of unstated length is refused when it passes the limit", async () => {
  const body = ReadableStream.from(Array.from({ length: 20 }, () => Buffer.alloc(10_000, " ")));
  const headers = { authorization: "Bearer pd_admin_key_for_tests" };
  assert.equal((await fetch(`${api.url}/v1/chat`, { method: "POST", headers, body, duplex: "half" })).status, 413);
});

test("a full queue and too many requests are each a 429", async () => {
  const session = await perdure.session([never]);
  for (const content of ["running", "1", "2", "3"]) await session.send(content);
  const full = await api.request("POST", `/v1/sessions/${session.id}/messages`, { content: "4" });
  assert.partialDeepStrictEqual(full, { status: 429, body: { error: { code: "queue_full" } } });

  const eager = api.with({ "x-perdure-user": "eager" });
  let count = 0;
  while ((await eager.request("GET", "/v1/turns/0")).status !== 429) count++;
  assert.ok(count >= 300);
  await api.get("/v1/sessions");
});

test("repeats of an Idempotency-Key, even at once, give the first answer and one turn", async () => {
  const session = await perdure.session(["Once"]);
  const send = (content) =>
    api.request("POST", `/v1/sessions/${session.id}/messages`, { content }, { "idempotency-key": "k" });
  const [first, ...repeats] = await Promise.all(Array.from({ length: 12 }, () => send("Hi")));
  for (const repeat of repeats) assert.deepEqual(repeat, { status: 202, body: first.body });
  assert.partialDeepStrictEqual(await send("Other"), {
    status: 409,
    body: { error: { code: "idempotency_conflict" } },
  });
  await api.ended(first.body.turnId);
  assert.equal((await session.turns()).length, 1);

  const body = { content: "Hi", model: `chat/${mock.script(["Streamed"]).name}` };
  const chat = async () => readEvents(await api.send("POST", "/v1/chat", body, { "idempotency-key": "chat" }));
  assert.deepEqual(await chat(), await chat());
});

test("sessions are listed in pages, renamed, exported and deleted", async () => {
  const as = api.with({ "x-perdure-user": "tidy" });
  const older = [await as.post("/v1/sessions"), await as.post("/v1/sessions")];
  const session = await perdure.session([call("look", { key: "x" }), "Done"], { as });
  await session.ask([{ type: "text", text: "Go" }]);
  const first = await as.get("/v1/sessions?limit=2");
  const second = await as.get(`/v1/sessions?limit=2&cursor=${first.nextCursor}`);
  assert.deepEqual(
    [...first.items, ...second.items].map(({ id }) => id),
    [session.id, older[1].id, older[0].id],
  );
  assert.equal(second.nextCursor, null);

  const path = `/v1/sessions/${session.id}`;
  await as.request("PATCH", path, { title: "Renamed", context: { snake_case: [1] } });
  const exported = await as.get(`${path}/export`);
  assert.partialDeepStrictEqual(exported, {
    session: { title: "Renamed", context: { snake_case: [1] } },
    toolCalls: [{ output: "did x" }],
  });
  assert.deepEqual([exported.messages, exported.turns], [await session.messages(), await session.turns()]);

  await as.request("DELETE", path);
  const tables =
    await perdure.sql`select table_name as name from information_schema.columns where column_name = 'session_id'`;
  const rowsIn = async (name) =>
    (await perdure.sql`select from ${perdure.sql(name)} where session_id = ${session.id}`).count;
  // The indexer's queue holds only ids and has no foreign key, so its next pass is what empties it.
  await eventually(async () => (await rowsIn("history_queue")) === 0);
  for (const { name } of tables) assert.equal(await rowsIn(name), 0, name);
});

test("answers and events have the shapes that the OpenAPI document gives them", async () => {
  const session = await perdure.session([["Text", call("refund", { key: "x" })], "Done"]);
  const { turnId, messageId } = await session.send("Go");
  const { approvalId } = (await session.until("approval.requested")).at(-1);
  await api.post(`/v1/approvals/${approvalId}`, { decision: "allow" });
  const events = await session.untilEnded(turnId);

  const { paths, components } = await api.get("/openapi.json");
  const check = (template, value) => {
    const [{ schema }] = Object.values(paths[template].get.responses[200].content);
    assert.deepEqual(new Validator({ ...schema, components }, "2020-12").validate(value).errors, [], template);
  };
  for (const { id: _, ...event } of events) check("/v1/sessions/{id}/events", event);
  const ids = { sessions: session.id, turns: turnId, messages: messageId, approvals: approvalId };
  for (const [template, { get }] of Object.entries(paths)) {
    const id = ids[template.split("/")[2]];
    if (!get?.responses[200]?.content?.["application/json"] || (template.includes("{") && !id)) continue;
    if (get.parameters.some(({ name, required }) => required && name !== "id")) continue;
    check(template, await api.get(template.replace("{id}", id)));
  }
});

test("expired events are a 410, and their messages stay", async () => {
  const session = await perdure.session(["Old", "New"]);
  await session.ask("First");
  await perdure.sql`update events set created_at = now() - interval '31 days' where session_id = ${session.id}`;
  const { id } = await session.ask("Second");
  const sql = connectPostgres(perdure.services.databaseUrl);
  await deleteExpired(sql, { eventRetention: 30 * 86_400_000 }).finally(() => sql.end());

  assert.equal((await api.request("GET", `/v1/sessions/${session.id}/events?after=1`)).status, 410);
  assert.deepEqual(new Set((await session.untilEnded(id)).map(({ turnId }) => turnId)), new Set([id]));
  assert.equal((await session.messages()).length, 4);
});

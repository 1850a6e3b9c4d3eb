import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { userKey } from "./callers.ts";

const perdure = await startPerdure({ config: (mock) => ({ web: { privateHosts: [new URL(mock.url).host] } }) });
after(perdure.close);
const { api, mock, sql } = perdure;

const user = (userId) => userKey(perdure, userId);
const [owner, stranger] = [await user("owner"), await user("stranger")];

mock.onTool("large", () => "PRIVATE ".repeat(10_000));
const script = [call("look", { key: "large" }), call("refund", { key: "PRIVATE" })];
const webhook = await owner.post("/v1/webhooks", { url: `${mock.url}/PRIVATE` });
const model = `chat/${mock.script(["PRIVATE"]).name}`;
const automation = await owner.post("/v1/automations", { prompt: "PRIVATE", schedule: null, model });
await owner.ended((await owner.post(`/v1/automations/${automation.id}/runs`)).turnId);
const session = await perdure.session(script, { as: owner, title: "PRIVATE" });
const { messageId, turnId } = await session.send("PRIVATE");
const events = await session.until("approval.requested");

const room = await owner.post("/v1/rooms", { title: "PRIVATE" });
const batch = await owner.post("/v1/batches", { sessionId: room.id, tasks: [{ key: "a", prompt: "PRIVATE" }] });
const claim = await owner.post("/v1/claims", { subject: "PRIVATE", predicate: "is", object: "PRIVATE" });
await owner.post("/v1/wiki", { slug: "x", title: "PRIVATE", body: "PRIVATE" });

/** One object of the owner's for each kind of path. A new kind must be added here. */
const ids = {
  // Named, not numbered. tests/skills has the case of two users.
  skills: "x",
  "skill-catalogues": "x",
  // An agent's name. tests/client has the case of two users.
  a2a: "x",
  models: "x",
  // tests/protocols has the case of two users.
  responses: "x",
  "ai-sdk": "x",
  wiki: "x",
  learnings: claim.id,
  entities: (await owner.get("/v1/entities")).items[0].id,
  automations: automation.id,
  memories: (await owner.post("/v1/memories", { items: [{ text: "PRIVATE" }] })).items[0].id,
  webhooks: webhook.id,
  deliveries: (await owner.get("/v1/deliveries")).items[0].id,
  notifications: (await owner.get("/v1/notifications")).items[0].id,
  media: (await owner.request("PUT", "/v1/media?name=PRIVATE&tags=private", "GIF89a")).body.id,
  "media-jobs": (await owner.post("/v1/media-jobs", { model, items: [{ prompt: "PRIVATE" }] })).id,
  widgets: (await owner.post("/v1/widgets", { title: "PRIVATE", html: "PRIVATE", source: "PRIVATE" })).id,
  sessions: session.id,
  workspaces: (await owner.get(`/v1/sessions/${session.id}`)).workspaceId,
  messages: messageId,
  turns: turnId,
  rooms: room.id,
  batches: batch.id,
  approvals: events.at(-1).approvalId,
  blobs: events.find(({ blobId }) => blobId).blobId,
};
/** Valid bodies, so that a request gets as far as the check of its owner. */
const bodies = {
  "/v1/wiki/{slug}": { body: "Hi" },
  "/v1/learnings/{id}": { text: "Hi" },
  "/v1/learnings/{id}/review": { decision: "reject" },
  "/v1/skills/{name}": { catalogue: "x" },
  "/v1/sessions/{id}/messages": { content: "Hi" },
  "/v1/sessions/{id}/rewind": { turnId },
  "/v1/approvals/{id}": { decision: "allow" },
};

test("no route gives one user another's data, or lets them change it", async () => {
  const before = await owner.get(`/v1/sessions/${session.id}/export`);
  const { paths } = await api.get("/openapi.json");
  for (const [template, operations] of Object.entries(paths)) {
    for (const [method, { description, security }] of Object.entries(operations)) {
      // A route without a key proves its caller by a signature, which a key cannot replace.
      if (security && template.includes("{")) {
        assert.equal((await api.request(method.toUpperCase(), template.replace(/\{\w+\}/g, turnId))).status, 401);
        continue;
      }
      const adminOnly = description?.includes("admin key");
      const id = adminOnly ? turnId : ids[template.split("/")[2]];
      if (template.includes("{")) assert.ok(id, `The test has no object for ${template}`);
      const path = template.replace("{id}", id).replace(/\{\w+\}/g, "x");
      const body = method === "get" ? undefined : (bodies[template] ?? {});
      for (const caller of adminOnly ? [stranger] : [stranger, api]) {
        const { status, body: answer } = await caller.request(method.toUpperCase(), path, body);
        const what = `${method} ${template}`;
        if (adminOnly) assert.equal(status, 403, what);
        else if (template.startsWith("/v1/ai-sdk/chat/")) assert.equal(status, 204, what);
        else if (template.includes("{")) assert.equal(status, 404, what);
        else assert.doesNotMatch(JSON.stringify(answer), new RegExp(`PRIVATE|${session.id}`), what);
      }
      if (template.startsWith("/v1")) {
        assert.equal((await api.request(method.toUpperCase(), path, body, { authorization: "" })).status, 401);
      }
    }
  }
  assert.equal((await stranger.request("POST", "/v1/chat", { content: "Hi", sessionId: session.id })).status, 404);
  assert.deepEqual((await stranger.get(`/v1/approvals?sessionId=${session.id}`)).items, []);
  assert.deepEqual(await owner.get(`/v1/sessions/${session.id}/export`), before);
});

test("a user key cannot act as another user or set trusted context", async () => {
  assert.equal((await stranger.request("GET", "/v1/sessions", undefined, { "x-perdure-user": "owner" })).status, 403);
  assert.equal((await owner.request("POST", "/v1/sessions", { context: { tenant: 1 } })).status, 403);
  assert.equal((await owner.request("PATCH", `/v1/sessions/${session.id}`, { context: {} })).status, 403);
});

test("a member sees a session, but only its owner can delete it", async () => {
  const member = await user("member");
  await sql`insert into session_members values (${session.id}, 'member')`;
  assert.deepEqual(
    (await member.get("/v1/sessions")).items.map(({ id }) => id),
    [session.id],
  );
  assert.equal((await member.get(`/v1/messages/${messageId}`)).text, "PRIVATE");
  assert.equal((await member.request("DELETE", `/v1/sessions/${session.id}`)).status, 403);
});

test("idempotency keys belong to their user", async () => {
  const create = (caller) => caller.post("/v1/sessions", {}, { "idempotency-key": "shared" });
  assert.notEqual((await create(owner)).id, (await create(stranger)).id);

  const link = (caller) => caller.request("POST", "/v1/sign-ins", {}, { "idempotency-key": "link" });
  assert.equal((await link(api)).status, 201);
  assert.equal((await link(await user("default"))).status, 409);
});

test("only a key's hash is stored, and a revoked key stops working at once", async () => {
  const create = () => api.post("/v1/keys", { userId: "short-lived" }, { "idempotency-key": "a key" });
  const { id, key } = await create();
  assert.equal((await create()).key, key);
  const stored =
    await sql`select k::text as row from api_keys k union all select encode(answer, 'escape') from idempotency_keys`;
  assert.ok(!JSON.stringify([stored, await api.get("/v1/keys"), perdure.logs()]).includes(key));

  const holder = api.with({ authorization: `Bearer ${key}` });
  await holder.get("/v1/sessions");
  await api.request("DELETE", `/v1/keys/${id}`);
  assert.equal((await holder.request("GET", "/v1/sessions")).status, 401);
});

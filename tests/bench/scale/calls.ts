// Turns the OpenAPI document into calls: each route once, and each read again with every value of every filter.
import { randomUUID } from "node:crypto";

const filterValues = (ids, userId) => ({
  sessionId: [ids.sessions],
  turnId: [ids.turns],
  roomId: [ids.rooms],
  destinationId: [ids.webhooks],
  userId: [userId],
  newestFirst: [true],
  unread: [true, false],
  olderThan: ["1h", "300d"],
  model: ["chat/default", "chat/unused"],
  reason: ["rate_limit"],
  by: ["user", "model"],
  from: [new Date().toISOString().slice(0, 10)],
  to: ["2001-01-01"],
  entity: [ids.wiki],
  name: [ids.wiki],
  predicate: ["ships", "unused"],
  at: [new Date().toISOString()],
  sources: ["wiki"],
  depth: [2],
  q: ["unused"],
  tag: ["parcel", "unused"],
});

const alwaysSent = (ids) => ({
  limit: 10,
  q: "blue parcel",
  ref: `memory:${ids.memories}`,
  path: "note.txt",
  name: "Parcel",
});

function bodies(ids, userId, receiver) {
  const hello = { role: "user", content: "Hello" };
  const message = { role: "user", id: randomUUID(), parts: [{ type: "text", text: "Hello" }] };
  const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
  return {
    "/v1/chat": { content: "look" },
    "/v1/sessions/{id}": { title: "Parcels" },
    "/v1/sessions/{id}/messages": { content: "look" },
    "/v1/sessions/{id}/rewind": { turnId: ids.turns, files: false },
    "/v1/batches": { sessionId: ids.rooms, tasks: [{ key: "a", prompt: "Hello" }] },
    "/v1/rooms/{id}": { members: ["member", "guest"] },
    "/v1/approvals/{id}": { decision: "allow" },
    "/v1/admin/approvals/{id}": { decision: "allow" },
    "/v1/approval-links/{token}": { decision: "allow" },
    "/v1/embeddings": { model: "chat/default", input: "Hello" },
    "/v1/chat/completions": { model: "main", messages: [hello] },
    "/v1/responses": { model: "main", input: "Hello" },
    "/v1/ai-sdk/chat": { id: randomUUID(), messages: [message] },
    "/v1/ag-ui": { threadId: randomUUID(), runId: randomUUID(), messages: [{ id: randomUUID(), ...hello }] },
    "/v1/mcp": rpc("tools/list", {}),
    "/v1/a2a/{agent}": rpc("ListTasks", {}),
    "/v1/workspaces/{id}/file": "Hello again",
    "/v1/memories": { items: [{ text: "Parcels are weighed." }] },
    "/v1/memories/{id}": { text: "The parcel is green." },
    "/v1/collections/{collection}": { agents: ["main"] },
    "/v1/collections/{collection}/documents/{name}": "Parcels leave at one.",
    "/v1/learnings": { text: `Weigh parcel ${randomUUID()}.` },
    "/v1/learnings/{id}": { text: `Wrap parcel ${randomUUID()}.` },
    "/v1/learnings/{id}/review": { decision: "reject" },
    "/v1/claims": { subject: ids.wiki, predicate: "weighs", object: "little" },
    "/v1/wiki": { slug: randomUUID(), title: "Parcels", body: "Hello" },
    "/v1/wiki/{slug}": { body: "Hello again" },
    "/v1/persona/check-in": { time: "09:00" },
    "/v1/automations": { prompt: "Hello", schedule: null },
    "/v1/automations/{id}": { name: "Parcels" },
    "/v1/webhooks": { url: receiver, events: ["notification.created"] },
    "/v1/webhooks/{id}": { events: ["batch.ended"] },
    "/v1/media": "GIF89a",
    "/v1/media/{id}": { name: "Parcel" },
    "/v1/media-jobs": { model: "chat/default", items: [{ prompt: "A parcel" }] },
    "/v1/widgets": { title: "Parcels", html: "Hello" },
    "/v1/widgets/{id}": { title: "Letters" },
    "/v1/skills/{name}": { catalogue: "team" },
    "/v1/admin/channel-threads/{id}": { notifications: true },
    "/v1/keys": { userId },
    "/v1/tokens": { agent: "main" },
  };
}

/** Reads come first, then links to approvals that are still open, other changes, then deletes, parts before their whole. */
export function callsOf({ paths }, ids, userId, receiver) {
  const [values, sent, body] = [filterValues(ids, userId), alwaysSent(ids), bodies(ids, userId, receiver)];
  const calls = Object.entries(paths).flatMap(([template, operations]) =>
    Object.entries(operations).flatMap(([verb, { parameters = [], description, requestBody }]) => {
      const method = verb.toUpperCase();
      const path = template.replace(
        /(?<=(admin\/)?([^/]+)\/)\{\w+\}/g,
        (_, admin, kind) => ids[admin + kind] ?? ids[kind] ?? randomUUID(),
      );
      const fields = parameters.filter((parameter) => parameter.in === "query");
      const always = fields.filter(
        ({ name, required }) => name === "limit" || (name in sent && (required || template.endsWith("/file"))),
      );
      // A live check would call the model, which has nothing to do with size.
      const filters = fields
        .filter(({ name, required }) => method === "GET" && name !== "live" && !required)
        .flatMap(({ name, schema }) => (schema.enum ?? values[name] ?? []).map((value) => [name, value]));
      const queryWith = (more) =>
        new URLSearchParams([...always.map(({ name }) => [name, sent[name]]), ...more]).toString();
      return [undefined, ...filters].map((filter) => ({
        name: `${method} ${template}${filter ? `?${/Id$|^(at|name|entity)$/.test(filter[0]) ? filter[0] : filter.join("=")}` : ""}`,
        method,
        path: `${path}?${queryWith(filter ? [filter] : [])}`,
        body: requestBody && (body[template] ?? {}),
        admin: description?.includes("admin key"),
      }));
    }),
  );
  const having = (...methods) => calls.filter(({ method }) => methods.includes(method));
  const changes = having("POST", "PUT", "PATCH");
  const [links, others] = [true, false].map((wanted) =>
    changes.filter(({ name }) => name.endsWith("/link") === wanted),
  );
  return [...having("GET"), ...links, ...others, ...having("DELETE").toReversed()];
}

// The real objects that fuzzed requests name, so that they get past a 404 and into a handler.
import { call } from "../support/mock/server.ts";
import { namedValues } from "./values.ts";

/** "batches", "batchId" and "batch_id" are one kind. */
const kindOf = (name) =>
  name
    .replace(/(Id|_id)$/, "")
    .replace(/ies$/, "y")
    .replace(/(?<=ch)es$|s$/, "");
const sameAs = { destination: "webhook", previous_response: "response", reference: "media", since: "turn" };
const keptByName = new Set(["ref", "token", "nextCursor"]);

export function createWorld(perdure) {
  const { mock } = perdure;
  const owner = perdure.api.with({ "x-perdure-user": "fuzz" });
  const says = ({ body }, number) => (JSON.stringify(body).includes("schema") && number % 2 ? '{"a":{}}' : "Tea.");
  const asks = ({ messages }) => (messages.at(-1).role === "user" ? call("refund", { key: "a" }) : "Done.");
  for (const name of ["default", "constructor", "a b"]) mock.script(says, name);
  mock.script(asks, "asks");
  const providers = ["chat", "anthropic", "gemini", "responses", "bedrock", "ollama"];
  const models = [
    ...providers.map((name) => `${name}/default`),
    "chat/constructor",
    "chat/a b",
    "constructor/a",
    "main",
  ];
  const named = new Map(Object.entries(namedValues(perdure, models)));
  const ids = new Map();
  let stocking = false;
  /** The stocked ids stay first, as they belong together. */
  function keep(kind, id, first = stocking) {
    const kept = (ids.get(kind) ?? []).toSpliced(first ? 0 : 1, 0, id);
    ids.set(kind, [...new Set(kept)].slice(0, 6));
  }
  const known = (name) => named.get(name) ?? ids.get(sameAs[kindOf(name)] ?? kindOf(name));

  /** Notes the ids in an answer. */
  function learn(template, answer) {
    const collection = template.split("/").findLast((part) => !part.startsWith("{"));
    for (const item of [answer, ...(Array.isArray(answer?.items) ? answer.items.slice(0, 3) : [])]) {
      for (const [key, value] of Object.entries(item ?? {})) {
        if (typeof value !== "string" || !/^[\w.:-]+$/.test(value) || key === "userId") continue;
        if (key === "id") keep(kindOf(collection), value);
        else if (key.endsWith("Id") || keptByName.has(key)) keep(kindOf(key.replace("nextC", "c")), value);
      }
    }
    return answer;
  }

  const post = async (path, body) => learn(path, (await owner.request("POST", path, body)).body);
  const list = async (path) => learn(path.split("?")[0], await owner.get(path));

  /** A call that waits for a decision. It expires soon, so that nothing waits behind it for long. */
  async function park() {
    const session = owner.session((await owner.post("/v1/sessions", { model: "chat/asks" })).id);
    await session.send("tea");
    const { approvalId } = (await session.until("approval.requested")).at(-1);
    keep("approval", approvalId, true);
    keep("token", (await post(`/v1/approvals/${approvalId}/link`)).token, true);
  }

  /** Leaves one webhook, of a rare event. Every event to every webhook would leave time for nothing else. */
  async function oneWebhook() {
    for (const { id } of (await owner.get("/v1/webhooks")).items) await owner.request("DELETE", `/v1/webhooks/${id}`);
    keep("webhook", (await owner.post("/v1/webhooks", { url: `${mock.url}/hook`, events: ["batch.ended"] })).id, true);
  }

  /** What an operation needs just before it, or leaves to be cleared. */
  async function prepare({ method, template }) {
    if (method === "post" && /approval.*\}$/.test(template)) await park();
    if (method === "patch" && template === "/v1/webhooks/{id}") await oneWebhook();
  }

  /** One new object of each kind. */
  async function stock() {
    stocking = true;
    await oneWebhook();
    const room = await post("/v1/rooms", { specialists: ["helper"] });
    const batch = await post("/v1/batches", { sessionId: room.id, tasks: [{ key: "a", prompt: "tea" }] });
    await post("/v1/claims", { subject: "tea", predicate: "is", object: "x" });
    await post("/v1/learnings", { text: "Tea is green." });
    await post("/v1/wiki", { slug: "tea", title: "Tea", body: "tea" });
    await post("/v1/memories", { items: [{ text: "tea" }] });
    await post("/v1/widgets", { title: "Tea", html: "tea", source: "tea" });
    await post("/v1/media-jobs", { model: "chat/constructor", items: [{ prompt: "tea" }] });
    await post("/v1/responses", { model: "main", input: "tea" });
    await post("/v1/keys", { userId: "guest" });
    await post(`/v1/automations/${(await post("/v1/automations", { prompt: "tea", schedule: null })).id}/runs`);
    await owner.request("PUT", "/v1/collections/notes", {});
    await owner.request("PUT", "/v1/collections/notes/documents/tea", "tea", { "content-type": "text/plain" });
    learn("/v1/media", (await owner.request("PUT", "/v1/media?name=tea&tags=tea", "GIF89a")).body);
    await owner.get(`/v1/batches/${batch.id}?wait=60`);
    for (const kind of ["entities", "deliveries", "notifications", "context/search?q=tea"]) await list(`/v1/${kind}`);
    const { id } = await post("/v1/sessions", { workspace: { fresh: true } });
    const file = { type: "file", mediaType: "text/plain", data: "dGVh" };
    const { turnId, messageId } = learn("/v1/messages", await owner.session(id).send([file]));
    await owner.ended(turnId);
    keep("blob", /"blobId":"([^"]+)/.exec(JSON.stringify(await owner.get(`/v1/messages/${messageId}`)))[1]);
    const { workspaceId } = await list(`/v1/sessions/${id}`);
    await owner.request("PUT", `/v1/workspaces/${workspaceId}/file?path=file`, "tea");
    await list(`/v1/model-requests?turnId=${turnId}`);
    stocking = false;
  }

  function examples(template) {
    const [sessionId, turnId] = [known("session")[0], known("turn")[0]];
    const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });
    const message = { messageId: turnId, role: "ROLE_USER", parts: [{ text: "tea" }, { data: { a: 1 } }] };
    const user = { role: "user", content: "tea" };
    const asked = { id: "a", type: "function", function: { name: "tea", arguments: "{}" } };
    const history = [
      user,
      { role: "assistant", tool_calls: [asked] },
      { role: "tool", tool_call_id: "a", content: "x" },
    ];
    return {
      "/v1/mcp": [
        rpc("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } }),
        rpc("tools/list", { cursor: "1" }),
        rpc("tools/call", { name: "get_turn", arguments: { turnId, waitSeconds: 0 } }),
        rpc("tools/call", {
          name: "answer_question",
          arguments: { approvalId: known("approval")?.[0], answer: "tea", waitSeconds: 0 },
        }),
        rpc("tools/call", { name: "ask_main", arguments: { message: "tea", sessionId } }),
      ],
      "/v1/a2a/{agent}": [
        rpc("SendMessage", { message, configuration: { historyLength: 1 } }),
        rpc("SendStreamingMessage", { message: { ...message, contextId: sessionId } }),
        ...["GetTask", "CancelTask", "SubscribeToTask"].map((method) => rpc(method, { id: turnId })),
        rpc("ListTasks", {
          contextId: sessionId,
          pageSize: 1,
          pageToken: "1",
          statusTimestampAfter: "0000-01-01T00:00:00Z",
        }),
      ],
      "/v1/chat/completions": [
        { model: "main", messages: history, tools: [{ type: "function", function: { name: "tea" } }] },
      ],
      "/v1/responses": [{ model: "main", input: [user], previous_response_id: known("response")?.[0] }],
      "/v1/ai-sdk/chat": [
        { id: "tea", messages: [{ id: turnId, role: "user", parts: [{ type: "text", text: "tea" }] }] },
      ],
      "/v1/ag-ui": [{ threadId: "tea", runId: turnId, messages: [{ id: turnId, ...user }], state: { a: 1 } }],
      "/v1/sessions/{id}/rewind": [{ turnId }],
      "/v1/widgets": [{ title: "Tea", table: { columns: ["a"], rows: [[1]] } }],
    }[template];
  }

  return { known, learn, prepare, stock, examples };
}

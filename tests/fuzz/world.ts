// The real objects that fuzzed requests name, so that they get past a 404 and into a handler.
import { eventually } from "../support/wait.ts";
import { namedValues } from "./values.ts";

/** "batches", "batchId" and "batch_id" are one kind. */
const kindOf = (name) =>
  name
    .replace(/(Id|_id)$/, "")
    .replace(/ies$/, "y")
    .replace(/(?<=ch)es$|s$/, "");
const sameAs = { destination: "webhook", previous_response: "response", reference: "media", since: "turn" };

export function createWorld(perdure) {
  const { mock } = perdure;
  const owner = perdure.api.with({ "x-perdure-user": "fuzz" });
  const says = ({ body }, number) => (JSON.stringify(body).includes("schema") && number % 2 ? '{"a":{}}' : "Tea.");
  for (const name of ["default", "constructor", "a b"]) mock.script(says, name);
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
    for (const item of [answer, ...(Array.isArray(answer?.items) && !answer.id ? answer.items.slice(0, 3) : [])]) {
      for (const [key, value] of Object.entries(item ?? {})) {
        if (typeof value !== "string" || !/^[\w.:-]+$/.test(value) || key === "userId") continue;
        if (key === "id") keep(kindOf(collection), value);
        else if (key.endsWith("Id") || key === "nextCursor") keep(kindOf(key.replace("nextC", "c")), value);
      }
    }
    return answer;
  }

  const post = async (path, body) => learn(path, (await owner.request("POST", path, body)).body);
  const list = async (path) => learn(path.split("?")[0], await owner.get(path));

  /** Leaves one webhook, of a rare event. Every event to every webhook would leave time for nothing else. */
  async function oneWebhook() {
    for (const { id } of (await owner.get("/v1/webhooks")).items) await owner.request("DELETE", `/v1/webhooks/${id}`);
    keep("webhook", (await owner.post("/v1/webhooks", { url: `${mock.url}/hook`, events: ["batch.ended"] })).id, true);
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
    for (const kind of ["entities", "deliveries", "notifications"]) {
      await eventually(async () => (await list(`/v1/${kind}`)).items.length > 0, `some ${kind}`);
    }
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

  return { owner, known, learn, stock, oneWebhook };
}

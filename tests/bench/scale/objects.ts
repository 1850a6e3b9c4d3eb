// One object of each kind, made through the API, for the routes to be called on.
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../../support/mock/server.ts";
import { eventually } from "../../support/wait.ts";

/** A model that calls the tool that a message names, and tells a story in many events. */
export function reply({ messages }) {
  const { role, text } = messages.at(-1);
  if (text.endsWith("story")) return Array.from({ length: 12 }, () => ["And then. ", () => sleep(160)]).flat();
  const tool = role === "user" && /(look|refund|large)$/.exec(text)?.[1];
  return tool ? call(tool === "large" ? "look" : tool, { key: tool }) : ["The parcel ", "has left."];
}

/** Waits for the work that a request has left behind. */
export const settle = ({ sql }, { indexed = false } = {}) =>
  eventually(async () => {
    const [{ busy }] = await sql`select exists (select from turns where status = 'running')
      or exists (select from batches where ended_at is null and check_at is not null)
      or exists (select from user_deletions)
      or ${indexed} and (exists (select from history_queue) or exists (select from outbox where check_at is not null)
        or exists (select from automation_runs where check_at is not null)
        or exists (select from batches where check_at is not null)) as busy`;
    return !busy;
  });

const asked = async (session, turnId) =>
  (await session.until((event) => event.type === "approval.requested" && event.turnId === turnId)).at(-1).approvalId;

export const decide = async (api, session, turnId) =>
  api.post(`/v1/approvals/${await asked(session, turnId)}`, { decision: "allow" });

export async function runBatch(api, sessionId) {
  const { id } = await api.post("/v1/batches", { sessionId, tasks: [{ key: "a", prompt: "Hello" }] });
  await api.ended((await api.get(`/v1/batches/${id}?wait=120`)).callbackTurnId);
  return id;
}

export const runAutomation = async (api, id) => api.ended((await api.post(`/v1/automations/${id}/runs`)).turnId);

export async function addKnowledge(api, name) {
  await api.post("/v1/wiki", { slug: name, title: name, body: "Parcels leave at noon." });
  const memory = await api.post("/v1/memories", { items: [{ text: `The ${name} parcel is blue.` }] });
  const claim = await api.post("/v1/claims", { subject: name, predicate: "ships", object: `${name} parcels` });
  const learning = await api.post("/v1/learnings", { text: `Wrap ${name} parcels twice.` });
  const media = await api.request("PUT", `/v1/media?name=${name}&tags=parcel`, `GIF89a${name}`);
  return {
    media: media.body.id,

    memory: memory.items[0].id,
    claim: claim.id,
    learning: learning.id,
  };
}

/** Gives the id for each kind of path, by the segment in front of it. `name` must be new. */
export async function makeObjects(perdure, api, userId, name) {
  const first = async (path, as = api) => (await as.get(path)).items[0].id;
  const open = async (fields) => api.session((await api.post("/v1/sessions", fields)).id);
  const webhook = await api.post("/v1/webhooks", { url: perdure.receiver, events: ["notification.created"] });
  const automation = await api.post("/v1/automations", { prompt: "Hello", schedule: null });
  await runAutomation(api, automation.id);
  perdure.mock.onTool("large", () => "parcel ".repeat(20_000));
  const session = await open({});
  const { turnId, messageId } = await session.send("large");
  await api.ended(turnId);
  const park = async () => {
    const parked = await open({});
    return asked(parked, (await parked.send("refund")).turnId);
  };
  const room = await api.post("/v1/rooms", { members: ["member"] });
  await api.post("/v1/wiki", { slug: name, title: name, body: "Hello", roomId: room.id });
  await perdure.as("member").session(room.id).ask("Hello");
  const unused = await open({ workspace: name });
  const { workspaceId } = await api.get(`/v1/sessions/${unused.id}`);
  await api.request("DELETE", `/v1/sessions/${unused.id}`);
  await api.request("PUT", `/v1/workspaces/${workspaceId}/file?path=note.txt`, "Hello");
  await perdure.api.request("PUT", `/v1/collections/${name}`, { agents: ["main"] });
  await perdure.api.request("PUT", `/v1/collections/${name}/documents/note.txt`, "Parcels leave at noon.");
  const knowledge = await addKnowledge(api, name);
  const leaver = `${name}-leaver`;
  await perdure.api.with({ "x-perdure-user": leaver }).post("/v1/sessions", {});
  const ids = {
    sessions: session.id,
    turns: turnId,
    messages: messageId,
    blobs: (await api.get(`/v1/turns/${turnId}/tool-calls`)).items[0].blobId,
    approvals: await park(),
    "admin/approvals": await park(),
    "approval-links": (await api.post(`/v1/approvals/${await park()}/link`)).token,
    rooms: room.id,
    batches: await runBatch(api, room.id),
    workspaces: workspaceId,
    automations: automation.id,
    webhooks: webhook.id,
    deliveries: await first("/v1/deliveries"),
    notifications: await first("/v1/notifications"),
    "model-requests": await first(`/v1/model-requests?turnId=${turnId}`),
    responses: (await api.post("/v1/responses", { model: "main", input: "Hello" })).id,
    media: knowledge.media,
    "media-jobs": (await api.post("/v1/media-jobs", { model: "chat/default", items: [{ prompt: "A parcel" }] })).id,
    widgets: (await api.post("/v1/widgets", { title: name, html: "Parcels", source: "Hello" })).id,
    memories: knowledge.memory,
    learnings: knowledge.learning,
    entities: await first(`/v1/entities?name=${name}`),
    wiki: name,
    revisions: 1,
    collections: name,
    documents: "note.txt",
    keys: (await perdure.api.post("/v1/keys", { userId })).id,
    users: leaver,
    suspensions: leaver,
    models: "main",
    a2a: "main",
    chat: name,
  };
  await settle(perdure, { indexed: true });
  return ids;
}

// One object of each kind, made through the API, for the routes to be called on.
import { randomInt, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { call, refuses } from "../../support/mock/server.ts";
import { eventually } from "../../support/wait.ts";

const refused = new Set();

/** A message that the model refuses the first time. */
export const failing = () => `${randomUUID()} fails`;

/** A model that calls the tool that a message names, and tells a story in many events. */
export function reply({ messages }) {
  const { role, text } = messages.at(-1);
  const failure = /\S+ fails$/.exec(text)?.[0];
  if (failure && !refused.has(failure)) return (refused.add(failure), refuses(400));
  if (text.endsWith("story")) return Array.from({ length: 12 }, () => ["And then. ", () => sleep(160)]).flat();
  const tool = role === "user" && /(look|refund|large)$/.exec(text)?.[1];
  return tool ? call(tool === "large" ? "look" : tool, { key: tool }) : ["The parcel ", "has left."];
}

/** Waits for the work that a request has left behind. */
export const settle = ({ sql }) =>
  eventually(async () => {
    const [{ busy }] = await sql`select exists (select from turns where status = 'running')
      or exists (select from batches where check_at is not null)
      or exists (select from user_deletions)
      or exists (select from channel_inbox where event is not null)
      or exists (select from history_queue) or exists (select from outbox where status = 'pending')
      or exists (select from automation_runs where check_at is not null) as busy`;
    return !busy;
  });

const asked = async (session, turnId) =>
  (await session.until((event) => event.type === "approval.requested" && event.turnId === turnId)).at(-1).approvalId;

export const decide = async (api, session, turnId) =>
  api.post(`/v1/approvals/${await asked(session, turnId)}`, { decision: "allow" });

/** A session whose turn waits for an approval. */
export async function park(api) {
  const session = api.session((await api.post("/v1/sessions", {})).id);
  return { ...session, approvalId: await asked(session, (await session.send("refund")).turnId) };
}

/** A new person who has written to the bot, with their pairing code. */
export async function stranger({ telegram }) {
  const from = String(randomInt(1e9));
  await telegram.say({ from, text: "Hello" });
  const told = await eventually(() => telegram.shown(from)[0]);
  return { from, code: /approve (\w+)/.exec(told.text)[1] };
}

/** A new person who is paired, and has had an answer. */
export async function chatter(perdure) {
  const { from, code } = await stranger(perdure);
  const sender = await perdure.api.post("/v1/admin/channel-senders", { code });
  await perdure.telegram.say({ from, text: "Hello" });
  await eventually(() => perdure.telegram.shown(from).some(({ text }) => text.endsWith("has left.")));
  const [thread] = (await perdure.api.get("/v1/admin/channel-threads?limit=1")).items;
  return { from, senderId: sender.id, threadId: thread.id };
}

export async function runBatch(api, sessionId, prompt = "Hello") {
  const { id } = await api.post("/v1/batches", { sessionId, tasks: [{ key: "a", prompt }] });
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
  const { turnId } = await session.send("large");
  await api.ended(turnId);
  const approval = async () => (await park(api)).approvalId;
  const parked = await park(api);
  const chat = await chatter(perdure);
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
    "admin/turns": (await (await open({})).ask(failing())).id,
    messages: (await parked.send("Hello", { mode: "queue" })).messageId,
    blobs: (await api.get(`/v1/turns/${turnId}/tool-calls`)).items[0].blobId,
    approvals: await approval(),
    "admin/approvals": await approval(),
    "approval-links": (await api.post(`/v1/approvals/${await approval()}/link`)).token,
    rooms: room.id,
    batches: await runBatch(api, room.id, failing()),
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
    suspensions: `${name}-suspended`,
    skills: "pack",
    "skill-catalogues": "team",
    "automation-hooks": automation.id,
    channels: "telegram",
    chatter: chat.from,
    "channel-senders": chat.senderId,
    "channel-threads": chat.threadId,
    models: "main",
    a2a: "main",
    chat: name,
  };
  await settle(perdure);
  return ids;
}

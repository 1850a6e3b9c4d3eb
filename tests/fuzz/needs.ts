// What an operation needs, besides the world's stock, to get past its refusals. It is made just before the operation.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { scratchFolder } from "../support/environment.ts";
import { call, refuses } from "../support/mock/server.ts";
import { eventually } from "../support/wait.ts";
import { examplesFor } from "./examples.ts";

/** A repository with the skill "tea". */
export function createCatalogue() {
  const folder = scratchFolder();
  mkdirSync(join(folder, "tea"));
  writeFileSync(join(folder, "tea/SKILL.md"), "---\nname: tea\ndescription: Tea\n---\nTea.");
  for (const args of [["init"], ["add", "."], ["commit", "--message=Tea"]]) {
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@t", ...args], { cwd: folder, stdio: "pipe" });
  }
  return folder;
}

const schedules = [{ every: "7d" }, { cron: "0 9 29 2 *", timeZone: "UTC" }, { at: "9000-01-01T00:00:00Z" }, null];

/**
 * Each entry may give `values` for fields by name (a path's `{id}` has its collection's name), example `bodies`, an
 * `upload`, `headersFor(body)`, and an `end` to run afterwards.
 */
export function createNeeds({ api, mock }, { owner, known, oneWebhook }, telegram) {
  const failing = `chat/${mock.script(() => refuses(400)).name}`;
  const askingOnce = () => `chat/${mock.script((_, number) => (number ? "Done." : call("refund", { key: "a" }))).name}`;
  const cancelling = (turnId) => () => owner.post(`/v1/turns/${turnId}/cancel`);
  const newSession = async (fields) => owner.session((await owner.post("/v1/sessions", fields)).id);
  const firstOf = (path, fits = () => true) => eventually(async () => (await owner.get(path)).items.find(fits), path);

  /** A turn that waits for a decision, with a message queued behind it. */
  async function parked() {
    const session = await newSession({ model: askingOnce() });
    const { turnId } = await session.send("tea");
    const { approvalId } = (await session.until("approval.requested")).at(-1);
    const { token } = await owner.post(`/v1/approvals/${approvalId}/link`);
    const { messageId } = await session.send("tea");
    const values = { approvals: approvalId, token, messages: messageId };
    return { values, end: cancelling(turnId) };
  }
  const decision = async () => ({ ...(await parked()), bodies: [{ decision: "allow" }] });

  async function failedTurn() {
    return { values: { turns: (await (await newSession({ model: failing })).ask("tea")).id } };
  }

  async function failedBatch() {
    const { id: sessionId } = await newSession({});
    const { id } = await owner.post("/v1/batches", { sessionId, tasks: [{ key: "a", prompt: "tea", model: failing }] });
    await owner.get(`/v1/batches/${id}?wait=60`);
    return { values: { batches: id } };
  }

  async function delivery() {
    await oneWebhook();
    await failedBatch();
    return { values: { deliveries: (await firstOf(`/v1/deliveries?destinationId=${known("webhook")[0]}`)).id } };
  }

  async function atFile() {
    const { workspaceId } = await owner.post("/v1/sessions", { workspace: { fresh: true } });
    await owner.request("PUT", `/v1/workspaces/${workspaceId}/file?path=file`, "tea");
    return { values: { workspaces: workspaceId, path: "file" } };
  }

  let senders = 1000;
  async function stranger() {
    const from = String(senders++);
    await telegram.say({ from, text: "tea" });
    const { id, code } = await firstOf("/v1/admin/channel-senders", ({ senderId }) => senderId === from);
    return { values: { "channel-senders": id, code } };
  }

  async function thread() {
    await telegram.say({ from: "7", text: "tea" });
    const { id } = await firstOf("/v1/admin/channel-threads?limit=1000", ({ chatId }) => chatId === "7");
    return { values: { "channel-threads": id } };
  }

  const needs = {
    "post /v1/messages/{id}/steer": parked,
    "get /v1/approvals/{id}": parked,
    "post /v1/approvals/{id}/link": parked,
    "get /v1/approval-links/{token}": parked,
    "post /v1/approvals/{id}": decision,
    "post /v1/admin/approvals/{id}": decision,
    "post /v1/approval-links/{token}": decision,
    "post /v1/admin/turns/{id}/resume": failedTurn,
    "post /v1/batches/{id}/retry": failedBatch,
    "patch /v1/webhooks/{id}": oneWebhook,
    "get /v1/deliveries/{id}": delivery,
    "post /v1/deliveries/{id}/replay": delivery,
    "post /v1/admin/channel-senders": stranger,
    "delete /v1/admin/channel-senders/{id}": stranger,
    "patch /v1/admin/channel-threads/{id}": thread,
    "post /v1/admin/channel-threads/{id}/replay": thread,
    "get /v1/models/{name}": () => ({ values: { name: "main" } }),
    "post /v1/media-jobs": () => ({ values: { model: "chat/constructor" } }),
    "post /v1/automations": () => ({ bodies: schedules.map((schedule) => ({ prompt: "tea", schedule })) }),
    "get /v1/workspaces/{id}/file": atFile,
    "put /v1/workspaces/{id}/file": atFile,
    "delete /v1/workspaces/{id}/file": atFile,
    "get /v1/context/item": () => ({ values: { ref: `memory:${known("memory")[0]}` } }),
    "put /v1/media": () => ({ upload: "GIF89a" }),
    "put /v1/collections/{collection}/documents/{name}": () => ({ upload: "tea" }),
    "post /v1/channels/{name}/inbound"() {
      const message = { message_id: 1, from: { id: 7, first_name: "A" }, chat: { id: 7, type: "private" } };
      const contents = [{ text: "tea" }, { text: "/help" }, { caption: "tea", document: { file_id: "a" } }];
      return {
        values: { name: "tea" },
        bodies: contents.map((content) => ({ update_id: 1e6 + senders++, message: { ...message, ...content } })),
        headersFor: () => ({ "x-telegram-bot-api-secret-token": telegram.config.webhookSecret }),
      };
    },
    async "post /v1/automation-hooks/{id}"() {
      const { id } = await api.post("/v1/automations", { prompt: "tea", schedule: null });
      const signer = new Webhook((await api.post(`/v1/automations/${id}/webhook`)).secret);
      function headersFor(body) {
        const [key, now] = [randomUUID(), new Date()];
        const signature = signer.sign(key, now, body);
        return { "webhook-id": key, "webhook-timestamp": Math.floor(now / 1000), "webhook-signature": signature };
      }
      return { values: { "automation-hooks": id }, bodies: [{ tea: ["green"] }], headersFor };
    },
    async "get /v1/ai-sdk/chat/{chatId}/stream"() {
      const [id, message] = [randomUUID(), { id: "a", role: "user", parts: [{ type: "text", text: "tea" }] }];
      const paused = await owner.send("POST", "/v1/ai-sdk/chat", { id, message, model: askingOnce() });
      await paused.text();
      return { values: { chatId: id }, end: cancelling(paused.headers.get("x-perdure-turn")) };
    },
    async "post /v1/sign-ins/redeem"() {
      const { code } = await api.post("/v1/sign-ins");
      return { headersFor: () => ({ authorization: `Bearer ${code}` }) };
    },
    async "post /v1/sign-ins"() {
      const { key } = await api.post("/v1/keys", { userId: "fuzz" });
      return { headersFor: () => ({ authorization: `Bearer ${key}` }) };
    },
    async "post /v1/rooms/{id}/leave"() {
      return { values: { rooms: (await api.post("/v1/rooms", { members: ["fuzz"] })).id } };
    },
    async "delete /v1/media-jobs/{id}"() {
      const { id } = await owner.post("/v1/media-jobs", { model: "chat/constructor", items: [{ prompt: "tea" }] });
      await owner.post(`/v1/media-jobs/${id}/cancel`);
      await eventually(async () => (await owner.get(`/v1/media-jobs/${id}`)).status !== "running");
      return { values: { "media-jobs": id } };
    },
    async "delete /v1/workspaces/{id}"() {
      const { id, workspaceId } = await owner.post("/v1/sessions", { workspace: { fresh: true } });
      await owner.request("DELETE", `/v1/sessions/${id}`);
      return { values: { workspaces: workspaceId } };
    },
  };

  return async ({ method, template }) => ({
    bodies: method === "post" ? examplesFor(template, known) : undefined,
    ...(await needs[`${method} ${template}`]?.()),
  });
}

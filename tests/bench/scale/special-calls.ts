// The calls that need more than an id and a body. Each gives what it changes in its call, and is not itself measured.
import { randomInt, randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { stranger } from "./objects.ts";

export function specialCalls(perdure, ids, userId) {
  const bearing = (key) => ({ api: perdure.api.with({ authorization: `Bearer ${key}` }) });
  const withKey = async () => bearing((await perdure.api.post("/v1/keys", { userId })).key);
  return {
    "POST /v1/rooms/{id}/leave": () => ({ api: perdure.as("member") }),
    "POST /v1/sign-ins": withKey,
    "POST /v1/sign-ins/redeem": async () => bearing((await (await withKey()).api.post("/v1/sign-ins")).code),
    "POST /v1/admin/channel-senders": async () => ({ body: { code: (await stranger(perdure)).code } }),
    async "POST /v1/automation-hooks/{id}"() {
      const { secret } = await perdure.as(userId).post(`/v1/automations/${ids.automations}/webhook`);
      const [id, at, body] = [randomUUID(), new Date(), "{}"];
      const headers = {
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(at / 1000)),
        "webhook-signature": new Webhook(secret).sign(id, at, body),
      };
      return { api: perdure.api.with(headers), body };
    },
    "POST /v1/channels/{name}/inbound"() {
      const [id, number] = [Number(ids.chatter), randomInt(1e6, 1e9)];
      const from = { id, is_bot: false, first_name: "Person" };
      const message = { message_id: number, date: 1, chat: { id, type: "private" }, from, text: "Hello" };
      const api = perdure.api.with({ "x-telegram-bot-api-secret-token": perdure.telegram.config.webhookSecret });
      return { api, body: { update_id: number, message } };
    },
  };
}

import { z } from "zod";
import {
  createWebhook,
  deleteWebhook,
  listWebhooks,
  newSigningSecret,
  updateWebhook,
} from "../../infra/stores/webhooks.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { newWebhookFields, webhook, webhookFields } from "../../schema/delivery.ts";
import { Refusal } from "../../schema/refusal.ts";
import { type Call, route } from "../route.ts";

/** Refuses at once what the guard would refuse now. A name that does not resolve yet is left to each attempt. */
async function checkUrl({ config }: Call, url: string | undefined): Promise<void> {
  if (url === undefined) return;
  const { AddressRefused, checkedAddresses } = await import("../../infra/net/guarded-fetch.ts");
  await checkedAddresses(new URL(url), config.current.web).catch((error) => {
    if (error instanceof AddressRefused) throw new Refusal(400, "address_refused", `url: ${error.message}`);
  });
}

const showingSecret = { secret: true, status: 201, returns: webhook.extend({ secret: z.string() }) } as const;

export const webhookRoutes = [
  route({
    ...showingSecret,
    method: "post",
    path: "/v1/webhooks",
    summary: "Have events posted to a URL. Only this answer shows the signing secret",
    body: newWebhookFields,
    async handle(call) {
      const { db, caller, body, config } = call;
      await checkUrl(call, body.url);
      return createWebhook(db.sql, caller.userId, body, config.current.delivery.maxWebhooksPerUser);
    },
  }),
  route({
    method: "get",
    path: "/v1/webhooks",
    summary: "List webhooks",
    query: pageQuery,
    returns: page(webhook),
    handle: ({ db, caller, query }) => listWebhooks(db.sql, caller.userId, query),
  }),
  route({
    method: "patch",
    path: "/v1/webhooks/{id}",
    summary: "Change a webhook's URL or events",
    params: byId,
    body: webhookFields.partial(),
    returns: webhook,
    async handle(call) {
      await checkUrl(call, call.body.url);
      return updateWebhook(call.db.sql, call.caller.userId, call.params.id, call.body);
    },
  }),
  route({
    ...showingSecret,
    method: "post",
    path: "/v1/webhooks/{id}/secret",
    summary: "Replace a webhook's signing secret",
    params: byId,
    async handle({ db, caller, params }) {
      const secret = newSigningSecret();
      return { ...(await updateWebhook(db.sql, caller.userId, params.id, { secret })), secret };
    },
  }),
  route({
    method: "delete",
    path: "/v1/webhooks/{id}",
    summary: "Delete a webhook and its deliveries",
    params: byId,
    status: 204,
    handle: ({ db, caller, params }) => deleteWebhook(db.sql, caller.userId, params.id),
  }),
];

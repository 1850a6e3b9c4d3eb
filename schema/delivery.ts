import { z } from "zod";
import { id, jsonObject, time } from "./common.ts";

export const notification = z
  .object({
    id,
    sessionId: id,
    turnId: id,
    automationId: id.nullable(),
    title: z.string().nullable(),
    text: z.string(),
    createdAt: time,
    readAt: time.nullable(),
  })
  .meta({ id: "Notification" });
export type Notification = z.infer<typeof notification>;

const eventType = z.enum(["turn.ended", "batch.ended", "approval.requested", "notification.created"]);

export const webhookFields = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: "Expected an http or https URL" }).max(2000),
  events: z.array(eventType).min(1).max(20),
});
export type WebhookFields = z.infer<typeof webhookFields>;

export const newWebhookFields = webhookFields.extend({ events: webhookFields.shape.events.default(eventType.options) });

export const webhook = z
  .object({ id, url: z.string(), events: z.array(eventType), createdAt: time })
  .meta({ id: "Webhook" });
export type Webhook = z.infer<typeof webhook>;

export const deliveryStatus = z.enum(["pending", "held", "delivered", "failed"]);

export const delivery = z
  .object({
    id: id.describe("Sent as `webhook-id`, the same on every attempt and replay."),
    destinationId: id,
    type: z.enum([...eventType.options, "channel.message"]),
    data: jsonObject,
    status: deliveryStatus,
    attempts: z.int().describe("Since the latest replay."),
    error: z.string().nullable().describe("Why the latest attempt failed."),
    receipts: z.array(z.string()).describe("For a chat: the platform's id of each chunk that was sent."),
    nextAttemptAt: time.nullable(),
    createdAt: time,
    endedAt: time.nullable(),
  })
  .meta({ id: "Delivery" });
export type Delivery = z.infer<typeof delivery>;

import { z } from "zod";
import { id, time } from "./common.ts";

const undelivered = { pending: z.int(), held: z.int(), failed: z.int() };

export const channelStatus = z
  .object({
    name: z.string(),
    platform: z.string(),
    status: z.enum(["connected", "connecting", "failed", "no_worker"]),
    account: z.string().nullable().describe("The bot's name."),
    error: z.string().nullable(),
    unhandled: z.int().describe("Events that wait in the inbox."),
    ...undelivered,
  })
  .meta({ id: "Channel" });
export type ChannelStatus = z.infer<typeof channelStatus>;

export const channelSender = z
  .object({
    id,
    channel: z.string(),
    senderId: z.string(),
    name: z.string().describe("As the sender chose it."),
    code: z.string().nullable().describe("Null once paired."),
    expiresAt: time.nullable(),
    userId: z.string().nullable().describe("Null until paired."),
  })
  .meta({ id: "ChannelSender" });
export type ChannelSender = z.infer<typeof channelSender>;

export const channelThread = z
  .object({
    id: id.describe("Also the `destinationId` of its deliveries."),
    channel: z.string(),
    chatId: z.string(),
    topicId: z.string().nullable(),
    isGroup: z.boolean(),
    name: z.string().nullable(),
    userId: z.string(),
    sessionId: id.nullable(),
    bound: z.boolean(),
    notifications: z.boolean(),
    heardAt: time,
    error: z.string().nullable().describe("Why its latest delivery failed."),
    ...undelivered,
  })
  .meta({ id: "ChannelThread" });
export type ChannelThread = z.infer<typeof channelThread>;

export const threadChange = z
  .strictObject({
    sessionId: id.nullable().describe("Null lets the next message start a session of the thread's own."),
    notifications: z.boolean(),
  })
  .partial();
export type ThreadChange = z.infer<typeof threadChange>;

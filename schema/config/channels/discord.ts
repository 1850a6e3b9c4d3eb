import { z } from "zod";
import { baseUrl } from "./base-url.ts";
import { channelSettings } from "./common.ts";

export const discord = z.strictObject({
  platform: z.literal("discord"),
  token: z.string().min(1),
  apiRoot: baseUrl("https://discord.com/api"),
  /** Asks for the privileged Message Content intent, which must also be switched on for the bot. */
  messageContent: z.boolean().default(false),
  ...channelSettings,
});

import { z } from "zod";
import { baseUrl } from "./base-url.ts";
import { channelSettings } from "./common.ts";

export const telegram = z
  .strictObject({
    platform: z.literal("telegram"),
    token: z.string().min(1),
    apiRoot: baseUrl("https://api.telegram.org"),
    mode: z.enum(["poll", "webhook"]).default("poll"),
    webhookSecret: z.string().min(1).max(256).optional(),
    webhookUrl: z.url({ protocol: /^https$/ }).optional(),
    ...channelSettings,
  })
  .refine(({ mode, webhookSecret }) => mode === "poll" || webhookSecret !== undefined, {
    path: ["webhookSecret"],
    error: "A webhook needs a secret",
  });
